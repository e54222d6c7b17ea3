package org.jperftest.cli;

import org.jperftest.spec.Syntax;

/** Reads sizes such as {@code 4096}, {@code 0x1000}, {@code 64k} and {@code 1GiB}, all binary. */
public final class ByteSize extends SyntaxConverter<Long> {
    public ByteSize() {
        super(Syntax.bytes(0, Long.MAX_VALUE));
    }
}
