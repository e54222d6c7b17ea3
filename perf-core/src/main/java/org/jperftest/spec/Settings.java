package org.jperftest.spec;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.spec.Flag.Scope;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a test: its kind, and the typed values of the flags that were given. Immutable.
 * Text exists only on the command line, on the wire and in a file.
 */
public final class Settings {
    private final TestKind kind;
    private final Map<Flag<?>, Object> given;

    private Settings(TestKind kind, Map<Flag<?>, Object> given) {
        this.kind = kind;
        this.given = given;
    }

    /** A test with its defaults. */
    public static Settings of(TestKind kind) {
        return new Settings(kind, Map.of());
    }

    /** From text by long flag name. Throws unless each is a good value of a flag of this test. */
    public static Settings parse(TestKind kind, Map<String, String> text) {
        Settings settings = of(kind);
        for (var entry : text.entrySet()) {
            Flag<?> flag = Flags.named(entry.getKey());
            if (flag == null) {
                throw settings.usage(kind.tool() + " has no --" + entry.getKey() + ".");
            }
            settings = settings.withText(flag, String.valueOf(entry.getValue()));
        }
        return settings;
    }

    private <T> Settings withText(Flag<T> flag, String text) {
        return with(flag, text, () -> flag.syntax().parse(text));
    }

    /** Throws unless it is a good value of a flag of this test. */
    public <T> Settings with(Flag<T> flag, T value) {
        return with(flag, value, () -> flag.syntax().require(value));
    }

    private Settings with(Flag<?> flag, Object shown, Supplier<Object> value) {
        if (!flag.isIn(kind)) {
            throw usage(kind.tool() + " has no " + flag + ".");
        }
        var changed = new LinkedHashMap<>(given);
        try {
            Object good = value.get();
            changed.put(flag, good instanceof List<?> list ? List.copyOf(list) : good);
        } catch (IllegalArgumentException e) {
            throw usage(flag + " cannot be '" + Syntax.text(shown) + "': " + e.getMessage() + ".");
        }
        return new Settings(kind, changed);
    }

    private Failure usage(String cause) {
        return Failure.usage(Failure.printable(cause), "see `" + kind.tool() + " --help`.");
    }

    /** These settings, with the other's values in place of their own. */
    public Settings overriddenBy(Settings other) {
        var merged = new LinkedHashMap<>(given);
        merged.putAll(other.given);
        return new Settings(other.kind, merged);
    }

    /** Only the flags that pass the test. */
    public Settings only(Predicate<Flag<?>> kept) {
        var changed = new LinkedHashMap<>(given);
        changed.keySet().removeIf(kept.negate());
        return new Settings(kind, changed);
    }

    /** Only the flags of these scopes. */
    public Settings only(Scope... scopes) {
        return only(flag -> List.of(scopes).contains(flag.scope()));
    }

    public Settings without(Flag<?>... flags) {
        return only(flag -> !List.of(flags).contains(flag));
    }

    public TestKind kind() {
        return kind;
    }

    /** The flags that were given, in that order. */
    public Set<Flag<?>> given() {
        return Collections.unmodifiableSet(given.keySet());
    }

    public boolean has(Flag<?> flag) {
        return given.containsKey(flag);
    }

    /** The given value, if any. */
    @SuppressWarnings("unchecked") // The flag's own syntax has passed it.
    public <T> @Nullable T find(Flag<T> flag) {
        return (T) given.get(flag);
    }

    /** The given value, or the default. */
    public <T> T get(Flag<T> flag) {
        T value = find(flag);
        return value != null ? value : flag.defaultIn(this);
    }

    /** The given values as {@link #parse} takes them. */
    public Map<String, String> text() {
        var text = new LinkedHashMap<String, String>();
        given.forEach((flag, value) -> text.put(flag.name(), Syntax.text(value)));
        return text;
    }

    /** The sizes of {@code -s}, ascending. */
    public List<Long> sizes() {
        return get(Flags.SIZE).stream().sorted().distinct().toList();
    }

    /** Whether there is a row for each of several sizes. */
    public boolean hasSeveralSizes() {
        return get(Flags.ALL_SIZES) || sizes().size() > 1;
    }

    /** Whether -D or --run_infinitely sets the length. */
    public boolean isTimed() {
        return !get(Flags.DURATION).isZero();
    }

    /** Whether the side channel runs over rdma_cm, and not TCP. */
    public boolean hasSideChannelOverCm() {
        return get(Flags.RDMA_CM) || get(Flags.CM_SIDE_CHANNEL);
    }

    /** Whether this end's pools lie on a GPU. */
    public boolean usesGpu() {
        return has(Flags.CUDA) || has(Flags.CUDA_BUS_ID);
    }

    /** Whether the user has named a level of validation other than off. */
    boolean asksForValidation() {
        return (has(Flags.VALIDATE) || get(Flags.DATA_VALIDATION))
                && get(Flags.VALIDATE) != Level.OFF;
    }

    /** Those of {@code --min}, then those of {@code --max}. */
    public List<Limit> limits() {
        return Stream.concat(get(Flags.MIN).stream(), get(Flags.MAX).stream()).distinct().toList();
    }

    /** Whether this end samples the running test, for its output or for a limit. */
    public boolean samplesIntervals() {
        return has(Flags.INTERVAL)
                || has(Flags.CSV)
                || limits().stream()
                        .anyMatch(limit -> limit.figure() == Limit.Figure.INTERVAL_BANDWIDTH);
    }

    /** What a server must know of a client's test. */
    public Settings forServer() {
        // --data_validation is a client's own way to say this.
        Settings explicit = asksForValidation() ? with(Flags.VALIDATE, get(Flags.VALIDATE)) : this;
        return explicit.only(Scope.CLIENT, Scope.FOLLOWS);
    }

    /** A server's settings once it knows its client's. Throws if the two conflict. */
    public Settings following(Settings client) {
        var conflicts = new ArrayList<String>();
        Settings merged =
                client.forServer().overriddenBy(only(Scope.FOLLOWS, Scope.OWN, Scope.OUTPUT));
        for (Flag<?> flag : Flags.all()) {
            if (flag.equals(Flags.MARGIN)
                    && has(flag)
                    && (!client.has(Flags.DURATION) || client.get(Flags.INFINITE))) {
                // A client does not send a margin that has no effect. This end's gets its notice.
                merged = merged.with(Flags.MARGIN, get(Flags.MARGIN));
            } else if (flag.equals(Flags.ITERATIONS)
                    && has(flag)
                    && !client.has(flag)
                    && !kind.isLatency()) {
                conflicts.add(
                        flag + " is " + get(flag) + " on the server, and the client has none");
            } else if (flag.scope() == Scope.CLIENT
                    && forServer().has(flag)
                    && !plain(flag).equals(client.plain(flag))) {
                conflicts.add(
                        "%s is %s on the client and %s on the server"
                                .formatted(flag, client.plain(flag), plain(flag)));
            }
            merged = merged.chosenBy(client, flag, conflicts);
        }
        if (!conflicts.isEmpty()) {
            throw Failure.usage(
                    "The two ends were given different tests: "
                            + String.join("; ", conflicts)
                            + ".",
                    "leave these flags off the server, which follows the client.");
        }
        return merged;
    }

    /** Takes what a client chooses for its server with a flag such as --remote-ib-dev. */
    private <T> Settings chosenBy(Settings client, Flag<T> flag, List<String> conflicts) {
        Flag<T> own = flag.onServer();
        T chosen = client.find(flag);
        if (own == null || chosen == null) {
            return this;
        }
        if (has(own) && !chosen.equals(get(own))) {
            conflicts.add(
                    "%s is %s on the client and %s is %s on the server"
                            .formatted(flag, chosen, own, get(own)));
        }
        return with(own, chosen);
    }

    /**
     * The settings that shape the figures, for the result file.
     *
     * @param counted whether a count of messages sets the length
     */
    public Map<String, Object> recorded(boolean counted) {
        var recorded = new LinkedHashMap<String, Object>();
        for (Flag<?> flag : Flags.all()) {
            if (flag.isIn(kind)
                    && !flag.isIdleIn(kind)
                    && flag.isRecorded()
                    && (has(flag) || flag.is(Flag.Trait.ALWAYS_RECORDED))) {
                recorded.put(flag.name(), plain(flag));
            }
        }
        if (!counted) {
            recorded.remove(Flags.ITERATIONS.name());
        }
        if (!isTimed()) {
            recorded.remove(Flags.DURATION.name());
            recorded.remove(Flags.MARGIN.name());
        }
        if (get(Flags.ALL_SIZES)) {
            recorded.remove(Flags.SIZE.name());
        }
        return recorded;
    }

    /** A flag's value as a result file holds it: a number, a truth value or text. */
    public Object plain(Flag<?> flag) {
        if (flag.equals(Flags.SIZE)) {
            return sizes().size() == 1 ? sizes().getFirst() : Syntax.text(sizes());
        }
        Object value = get(flag);
        return switch (value) {
            case Duration time -> time.toNanos() / 1e9;
            case Number _, Boolean _ -> value;
            default -> value.toString();
        };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings that && that.kind == kind && that.given.equals(given);
    }

    @Override
    public int hashCode() {
        return Objects.hash(kind, given);
    }

    @Override
    public String toString() {
        return kind.tool() + " " + text();
    }
}
