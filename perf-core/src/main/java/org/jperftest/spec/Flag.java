package org.jperftest.spec;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@link Flags}: a flag of the perftest tools, with all of its properties. Only that
 * table sets them.
 */
public final class Flag<T> {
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

    /** What sets a flag apart from the usual one. */
    public enum Trait {
        /** perftest does not have it. */
        OURS,
        /**
         * A result holds its value even if it was not given. Give this to no new flag: compare and
         * trend would take the new key for a change of configuration.
         */
        ALWAYS_RECORDED,
        /** It does not shape the figures, so no result holds it. */
        NOT_RECORDED,
        /** It can be given again, which adds to its list. */
        REPEATABLE,
        /** Scripts give it to every tool, so where it is idle that is not worth a notice. */
        QUIETLY_IDLE,
        /** perftest ignores it in the tools that it is not for. */
        IGNORED_ELSEWHERE,
        /** It sets how long a test runs. */
        LENGTH,
        /** It would make the warm-up slow or large, or send it elsewhere. */
        NOT_IN_WARM_UP,
        /** With -R, rdma_cm chooses this part of the path. */
        CHOSEN_BY_CM,
        /** It is part of the GRH, or chooses a GID. */
        NEEDS_GID,
        /** It says where the ends run, or which of them posts. {@code cluster} chooses that. */
        CHOOSES_ENDS,
        /** It needs rdma_cm. */
        USES_CM,
        /** In {@code cluster}, each node follows its own value. */
        PER_NODE,
        /** {@code cluster} gives it to a probe too. */
        IN_PROBE,
        /** {@code sweep} sets it itself, or its runs would never end or overwrite one file. */
        NOT_IN_SWEEP
    }

    /** How a flag depends on another. */
    enum Relation {
        /** It has no effect without the other. */
        NEEDS,
        /** It has no effect with the other. */
        YIELDS_TO,
        /** The two are refused together. */
        EXCLUDES
    }

    record Dependency(Relation relation, Flag<?> other) {}

    final List<Dependency> dependencies = new ArrayList<>();
    private final List<String> names;
    private final String label;
    private final Syntax<T> syntax;
    private final Scope scope;
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private Function<Settings, T> fallback;
    private Set<TestKind> tests = EnumSet.allOf(TestKind.class);
    private Set<TestKind> idle = Set.of();
    private String help = "";
    private @Nullable String topic;
    private @Nullable T neutral;
    private @Nullable Flag<T> onServer;

    /** From a usage such as {@code "--size -s BYTES"}. */
    Flag(String usage, Syntax<T> syntax, T fallback, Scope scope) {
        List<String> words = List.of(usage.split(" "));
        label = words.getLast().startsWith("-") ? "" : words.getLast();
        names = label.isEmpty() ? words : words.subList(0, words.size() - 1);
        this.syntax = syntax;
        this.fallback = _ -> fallback;
        this.scope = scope;
    }

    Flag<T> with(Trait... more) {
        traits.addAll(List.of(more));
        return this;
    }

    Flag<T> onlyIn(Set<TestKind> accepting) {
        tests = accepting;
        return this;
    }

    Flag<T> idleIn(Set<TestKind> kinds) {
        idle = kinds;
        return this;
    }

    Flag<T> byDefault(Function<Settings, T> value) {
        fallback = value;
        return this;
    }

    /** perftest takes it with this value in the tools that it is not for. */
    Flag<T> neutralAt(T value) {
        neutral = value;
        return this;
    }

    Flag<T> choosesOnServer(Flag<T> flag) {
        onServer = flag;
        return with(Trait.OURS, Trait.NOT_RECORDED, Trait.CHOOSES_ENDS);
    }

    Flag<T> needs(Flag<?> other) {
        return depend(Relation.NEEDS, other);
    }

    Flag<T> yieldsTo(Flag<?>... others) {
        return depend(Relation.YIELDS_TO, others);
    }

    Flag<T> excludes(Flag<?>... others) {
        return depend(Relation.EXCLUDES, others);
    }

    /** These earlier flags yield to this one. */
    Flag<T> overrides(Flag<?>... others) {
        List.of(others).forEach(other -> other.yieldsTo(this));
        return this;
    }

    private Flag<T> depend(Relation relation, Flag<?>... others) {
        List.of(others).forEach(other -> dependencies.add(new Dependency(relation, other)));
        return this;
    }

    Flag<T> opensTopic(String heading) {
        topic = heading;
        return this;
    }

    Flag<T> help(String text) {
        help = text;
        return this;
    }

    public String help() {
        return help;
    }

    /** The heading in the help that comes before it, if it is the first of a topic. */
    public @Nullable String topic() {
        return topic;
    }

    /** The long name first, then any others, with their dashes. */
    public List<String> names() {
        return names;
    }

    /** The long name without its dashes, which is its key in a result file. */
    public String name() {
        return names.getFirst().substring(2);
    }

    /** What its value is called in the help; empty for a switch. */
    public String label() {
        return label;
    }

    public Syntax<T> syntax() {
        return syntax;
    }

    public Scope scope() {
        return scope;
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /** Whether it may shape the figures, and so belongs in a result. */
    public boolean isRecorded() {
        return scope != Scope.OUTPUT && !is(Trait.NOT_RECORDED);
    }

    /** Whether the test accepts it. */
    public boolean isIn(TestKind kind) {
        return tests.contains(kind);
    }

    /** Whether the test accepts it, as stock does, although it has nothing to do there. */
    public boolean isIdleIn(TestKind kind) {
        return idle.contains(kind);
    }

    /** Whether perftest lets this value pass in a tool that the flag is not for. */
    public boolean isIgnoredElsewhere(String value) {
        return is(Trait.IGNORED_ELSEWHERE)
                || (neutral != null && value.equals(Syntax.text(neutral)));
    }

    /** The server's own flag, if a client chooses that with this one. */
    public @Nullable Flag<T> onServer() {
        return onServer;
    }

    T defaultIn(Settings test) {
        return fallback.apply(test);
    }

    @Override
    public String toString() {
        return names.getFirst();
    }
}
