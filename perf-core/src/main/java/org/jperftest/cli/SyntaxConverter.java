package org.jperftest.cli;

import org.jperftest.spec.Syntax;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Lets any picocli command read a value as the perftest tools do. */
abstract class SyntaxConverter<T> implements ITypeConverter<T> {
    private final Syntax<T> syntax;

    SyntaxConverter(Syntax<T> syntax) {
        this.syntax = syntax;
    }

    @Override
    public final T convert(String text) {
        try {
            return syntax.parse(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException("'" + text + "' will not do: " + e.getMessage());
        }
    }
}
