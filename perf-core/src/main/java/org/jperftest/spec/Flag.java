package org.jperftest.spec;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * One command-line flag of the perftest tools.
 *
 * @param names the long name first, then any others, with their dashes
 * @param fallback the value when it is not given, where that does not depend on the test
 * @param tests the tests that accept it
 * @param idleIn the tests that accept it, as stock does, although it has nothing to do there
 * @param defaultIn the value when it is not given, for a test with these settings
 */
public record Flag<T>(
        List<String> names,
        String label,
        Syntax<T> syntax,
        T fallback,
        Scope scope,
        String help,
        Set<TestKind> tests,
        Set<TestKind> idleIn,
        Function<Settings, T> defaultIn) {

    /** A flag whose default is the same in every test. */
    public Flag(
            List<String> names,
            String label,
            Syntax<T> syntax,
            T fallback,
            Scope scope,
            String help,
            Set<TestKind> tests,
            Set<TestKind> idleIn) {
        this(names, label, syntax, fallback, scope, help, tests, idleIn, new Constant<>(fallback));
    }

    /** A record and not a lambda, so that equal flags stay equal. */
    private record Constant<T>(T value) implements Function<Settings, T> {
        @Override
        public T apply(Settings settings) {
            return value;
        }
    }

    /** Which end decides a flag's value. */
    public enum Scope {
        /** The client. A server that was given another value names the conflict. */
        CLIENT,
        /** Each end, but a server that was not given it follows the client. */
        FOLLOWS,
        /** Each end for itself. */
        OWN,
        /** Each end for itself, and it only shapes what is printed or written. */
        OUTPUT
    }

    /** From a usage such as {@code "--size -s BYTES"}. */
    static <T> Flag<T> of(String usage, Syntax<T> syntax, T fallback, Scope scope, String help) {
        List<String> words = List.of(usage.split(" "));
        boolean valued = !words.getLast().startsWith("-");
        List<String> names = valued ? words.subList(0, words.size() - 1) : words;
        return new Flag<>(
                names,
                valued ? words.getLast() : "",
                syntax,
                fallback,
                scope,
                help,
                EnumSet.allOf(TestKind.class),
                Set.of());
    }

    Flag<T> onlyIn(Set<TestKind> accepting) {
        return new Flag<>(
                names, label, syntax, fallback, scope, help, accepting, idleIn, defaultIn);
    }

    Flag<T> idleIn(Set<TestKind> idle) {
        return new Flag<>(names, label, syntax, fallback, scope, help, tests, idle, defaultIn);
    }

    Flag<T> byDefault(Function<Settings, T> value) {
        return new Flag<>(names, label, syntax, fallback, scope, help, tests, idleIn, value);
    }

    /** The long name without its dashes, which is its key in a result file. */
    public String name() {
        return names.getFirst().substring(2);
    }

    @Override
    public String toString() {
        return names.getFirst();
    }
}
