package org.jperftest.cli;

import java.time.Duration;
import org.jperftest.spec.Syntax;

/** Reads a time in seconds, which may have a fraction. */
public final class Seconds extends SyntaxConverter<Duration> {
    public Seconds() {
        super(Syntax.time(0, 1e9));
    }
}
