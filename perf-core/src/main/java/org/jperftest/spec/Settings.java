package org.jperftest.spec;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.spec.Flag.Scope;
import org.jspecify.annotations.Nullable;

/**
 * The values of the flags for one test. They are kept as the user's text, so that a server reads a
 * client's with the same checks as its own.
 */
public final class Settings {
    /** Each flag with which a client chooses for the server, and the server's own. */
    private static final List<Map.Entry<Flag<?>, Flag<?>>> REMOTE_CHOICES =
            List.of(
                    Map.entry(Flags.REMOTE_DEVICE, Flags.DEVICE),
                    Map.entry(Flags.REMOTE_DEVICE_PORT, Flags.DEVICE_PORT),
                    Map.entry(Flags.REMOTE_GID_INDEX, Flags.GID_INDEX));

    private static final int MOST_SIZES = 256;

    private final TestKind kind;
    private final Map<String, String> given;
    private final Map<String, Object> parsed = new HashMap<>();
    private final NavigableSet<Long> sizes = new TreeSet<>();

    /** From values by long flag name. Throws unless each is a good value of a flag of this test. */
    public Settings(TestKind kind, Map<String, String> given) {
        this.kind = kind;
        this.given = new LinkedHashMap<>(given);
        for (var entry : given.entrySet()) {
            Flag<?> flag = Flags.named(entry.getKey());
            if (flag == null || !flag.tests().contains(kind)) {
                throw Failure.usage(
                        kind.tool() + " has no --" + Failure.printable(entry.getKey()) + ".",
                        "see `" + kind.tool() + " --help`.");
            }
            String text = String.valueOf(entry.getValue());
            Object value = flag.equals(Flags.SIZE) ? parseSizes(text) : parse(flag, text);
            parsed.put(flag.toString(), value);
        }
        if (get(Flags.DATA_VALIDATION) && !has(Flags.VALIDATE)) {
            this.given.put(Flags.VALIDATE.name(), Level.FULL.toString());
            parsed.put(Flags.VALIDATE.toString(), Level.FULL);
        }
    }

    /** Returns the largest, which is what the pools must hold. */
    private Long parseSizes(String list) {
        for (String size : list.split(",", -1)) {
            sizes.add((Long) parse(Flags.SIZE, size));
        }
        if (sizes.size() > MOST_SIZES) {
            throw Failure.usage("-s lists more than " + MOST_SIZES + " sizes.", "list fewer.");
        }
        if (sizes.size() == 1) {
            given.put(Flags.SIZE.name(), list.split(",", 2)[0]);
        }
        return sizes.getLast();
    }

    /** The sizes of {@code -s}, ascending. {@link Flags#SIZE} has the last of them. */
    public List<Long> sizes() {
        return sizes.isEmpty() ? List.of(get(Flags.SIZE)) : List.copyOf(sizes);
    }

    /** Those of {@code --min}, then those of {@code --max}. */
    public List<Limit> limits() {
        return Stream.concat(get(Flags.MIN).stream(), get(Flags.MAX).stream()).toList();
    }

    /** Whether one of the limits is on this figure. */
    public boolean bounds(Limit.Figure figure) {
        return limits().stream().anyMatch(limit -> limit.figure() == figure);
    }

    /** Whether this end samples the running test, for its output or for a limit. */
    public boolean samplesIntervals() {
        return has(Flags.INTERVAL) || has(Flags.CSV) || bounds(Limit.Figure.INTERVAL_BANDWIDTH);
    }

    /** What the two ends must agree on: the value, or all of several sizes. */
    private Object whole(Flag<?> flag) {
        return flag.equals(Flags.SIZE) && sizes.size() > 1 ? text(sizes()) : get(flag);
    }

    private Object parse(Flag<?> flag, String text) {
        try {
            return flag.syntax().parse(text);
        } catch (IllegalArgumentException e) {
            throw Failure.usage(
                    flag + " cannot be '" + Failure.printable(text) + "': " + e.getMessage() + ".",
                    "see `" + kind.tool() + " --help`.");
        }
    }

    public TestKind kind() {
        return kind;
    }

    public boolean has(Flag<?> flag) {
        return parsed.containsKey(flag.toString());
    }

    /** The given value, if any. */
    @SuppressWarnings("unchecked") // The flag's own syntax parsed it.
    public <T> @Nullable T find(Flag<T> flag) {
        return (T) parsed.get(flag.toString());
    }

    /** The given value, or the default. */
    public <T> T get(Flag<T> flag) {
        T value = find(flag);
        return value != null ? value : flag.defaultIn().apply(this);
    }

    public Settings with(Flag<?> flag, Object value) {
        var changed = new LinkedHashMap<>(given);
        changed.put(flag.name(), text(value));
        return new Settings(kind, changed);
    }

    /** A value as a user would type it. */
    private static String text(Object value) {
        return switch (value) {
            case Duration time ->
                    BigDecimal.valueOf(time.getSeconds())
                            .add(BigDecimal.valueOf(time.getNano(), 9))
                            .stripTrailingZeros()
                            .toPlainString();
            case List<?> list ->
                    list.stream().map(String::valueOf).collect(Collectors.joining(","));
            default -> value.toString();
        };
    }

    public Settings without(Flag<?>... flags) {
        var changed = new LinkedHashMap<>(given);
        for (Flag<?> flag : flags) {
            changed.remove(flag.name());
        }
        return new Settings(kind, changed);
    }

    /** The given values of the flags in these scopes, as text. */
    public Map<String, String> given(Scope... scopes) {
        var chosen = new LinkedHashMap<>(given);
        chosen.keySet()
                .removeIf(
                        name ->
                                !List.of(scopes)
                                        .contains(requireNonNull(Flags.named(name)).scope()));
        return chosen;
    }

    /** A server's settings once it knows its client's. Throws if the two conflict. */
    public Settings following(Settings client) {
        var conflicts = new ArrayList<String>();
        // A client does not send a margin that has no effect.
        boolean idleMargin =
                has(Flags.MARGIN) && (!client.has(Flags.DURATION) || client.get(Flags.INFINITE));
        for (Flag<?> flag : Flags.all()) {
            if (flag.equals(Flags.ITERATIONS)
                    && has(flag)
                    && !client.has(flag)
                    && !kind.isLatency()) {
                conflicts.add(
                        flag + " is " + get(flag) + " on the server, and the client has none");
            } else if (flag.scope() == Scope.CLIENT
                    && has(flag)
                    && !(idleMargin && flag.equals(Flags.MARGIN))
                    && !whole(flag).equals(client.whole(flag))) {
                conflicts.add(
                        flag
                                + " is "
                                + plain(client.whole(flag))
                                + " on the client and "
                                + plain(whole(flag))
                                + " on the server");
            }
        }
        var merged = client.given(Scope.CLIENT, Scope.FOLLOWS);
        merged.putAll(given(Scope.FOLLOWS, Scope.OWN, Scope.OUTPUT));
        if (idleMargin) {
            merged.put(Flags.MARGIN.name(), text(get(Flags.MARGIN)));
        }
        for (var choice : REMOTE_CHOICES) {
            Flag<?> own = choice.getValue();
            Object chosen = client.find(choice.getKey());
            if (chosen != null && has(own) && !chosen.equals(get(own))) {
                conflicts.add(
                        "%s is %s on the client and %s is %s on the server"
                                .formatted(choice.getKey(), chosen, own, get(own)));
            } else if (chosen != null) {
                merged.put(own.name(), chosen.toString());
            }
        }
        if (!conflicts.isEmpty()) {
            throw Failure.usage(
                    "The two ends were given different tests: "
                            + String.join("; ", conflicts)
                            + ".",
                    "leave these flags off the server, which follows the client.");
        }
        return new Settings(kind, merged);
    }

    /** A value as a result file holds it: a number, a truth value or text. */
    public static Object plain(Object value) {
        return switch (value) {
            case Duration time -> time.toNanos() / 1e9;
            case Number _, Boolean _ -> value;
            default -> value.toString();
        };
    }
}
