package org.jperftest.cluster.topology;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.analysis.runs.TextFile;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.topology.Cabling.Adapter;
import org.jperftest.cluster.topology.Cabling.Cable;
import org.jperftest.cluster.topology.Cabling.Switch;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@code ibnetdiscover} prints: a record for each switch and adapter, or with {@code -p}
 * a line for each port. Both list every cable from each end, which is how a cut is noticed. Lines
 * of other kinds, such as a prompt or a warning, are passed over.
 */
public final class Ibnetdiscover {
    /** A full subnet of 49,151 LIDs takes about a fifth of this. */
    private static final long MAX_BYTES = 256L << 20;

    private static final int LONGEST_LINE = 1024;
    private static final String GUID = "(\\p{XDigit}{1,16})";
    private static final String NUMBER = "(\\d{1,3})";
    private static final String PORT = "\\[" + NUMBER + "](?:\\[ext \\d+])?(?:\\(\\p{XDigit}+\\))?";

    private static final Pattern RECORD =
            Pattern.compile(
                    "(?:Switch|Ca|Rt)\\s+\\d+\\s+\"([SHR])-" + GUID + "\"(?:[^\"]*\"(.*)\")?.*");
    private static final Pattern RECORD_PORT =
            Pattern.compile(PORT + "\\s*\"([SHR])-" + GUID + "\"" + PORT + "(.*)");
    private static final Pattern RECORD_RATE = Pattern.compile("\\s(\\d{1,2})x(\\w+)");

    private static final String END = "(CA|SW|RT)\\s+\\d+\\s+" + NUMBER + "\\s+0x" + GUID;
    private static final Pattern PORT_LINE =
            Pattern.compile(
                    END
                            + "\\s+(\\S+)\\s+(.*?)\\s+(?:-\\s+"
                            + END
                            + "\\s+\\( '(.*?)' - '.*' \\)|'.*')");
    private static final Pattern STARTS_LIKE_ONE =
            Pattern.compile(
                    "(?:Switch|Ca|Rt|CA|SW|RT)\\s+\\d|\\[\\d+][(\\[\\s]+[\"\\w]+[-)\\s]\\s*[\"\\d]");

    private enum Kind {
        SWITCH,
        ADAPTER,
        ROUTER;

        static Kind of(String mark) {
            return switch (mark.charAt(0)) {
                case 'S' -> SWITCH;
                case 'R' -> ROUTER;
                default -> ADAPTER;
            };
        }
    }

    private record Device(Kind kind, long guid) {
        static Device of(String mark, String guid) {
            return new Device(Kind.of(mark), Long.parseUnsignedLong(guid, 16));
        }
    }

    private record End(Device device, int port) {}

    private record Listed(End peer, LinkRate rate, String model, int line) {}

    private final Path file;
    private final Map<Device, String> descriptions = new HashMap<>();
    private final Map<End, Listed> ports = new LinkedHashMap<>();
    private @Nullable Device current;
    private String model = "";
    private final Set<End> emptyPorts = new HashSet<>();
    private @Nullable End lastPortLine;

    private Ibnetdiscover(Path file) {
        this.file = file;
    }

    public static Cabling read(Path file) {
        var reader = new Ibnetdiscover(file);
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw reader.unusable("is larger than the limit of 256 MiB");
            }
            var read = new AtomicLong();
            TextFile.forEachLine(
                    file,
                    LONGEST_LINE,
                    (line, number) -> {
                        // A pipe has no size to ask for.
                        if (read.addAndGet(line.length() + 1L) > MAX_BYTES) {
                            throw reader.unusable("is larger than the limit of 256 MiB");
                        }
                        reader.add(line.strip(), number);
                    });
        } catch (NoSuchFileException e) {
            throw reader.unusable("does not exist");
        } catch (IOException e) {
            throw reader.unusable(
                    "cannot be read: " + Failure.of(e).problem().cause().replaceFirst("\\.$", ""));
        }
        return reader.cabling();
    }

    private void add(String line, int number) {
        Matcher port = RECORD_PORT.matcher(line);
        Matcher record = RECORD.matcher(line);
        Matcher portLine = PORT_LINE.matcher(line);
        if (line.startsWith("devid=")) {
            model = line.substring("devid=".length());
        } else if (current != null && port.matches()) {
            addPort(current, port, number);
        } else if (record.matches()) {
            current = Device.of(record.group(1), record.group(2));
            descriptions.put(current, requireNonNullElse(record.group(3), ""));
        } else if (portLine.matches()) {
            addPortLine(portLine, number);
        } else if (STARTS_LIKE_ONE.matcher(line).lookingAt()) {
            throw unusable("is cut short or damaged at line " + number);
        }
    }

    private void addPort(Device device, Matcher parts, int number) {
        // A description may hold anything, so the rate is looked for after the last one.
        String comment = parts.group(5);
        Matcher rate = RECORD_RATE.matcher(comment.substring(comment.lastIndexOf('"') + 1));
        ports.put(
                new End(device, Integer.parseInt(parts.group(1))),
                new Listed(
                        end(parts.group(2), parts.group(3), parts.group(4)),
                        rate.find() ? rate(rate.group(1), rate.group(2)) : LinkRate.UNKNOWN,
                        model,
                        number));
    }

    /** A port without a cable has no peer. */
    private void addPortLine(Matcher parts, int number) {
        End own = end(parts.group(1), parts.group(3), parts.group(2));
        lastPortLine = own;
        if (parts.group(6) == null) {
            emptyPorts.add(own);
        } else {
            descriptions.put(own.device(), parts.group(9));
            ports.put(
                    own,
                    new Listed(
                            end(parts.group(6), parts.group(8), parts.group(7)),
                            rate(parts.group(4).replace("x", ""), parts.group(5)),
                            "",
                            number));
        }
    }

    private static End end(String mark, String guid, String port) {
        return new End(Device.of(mark, guid), Integer.parseInt(port));
    }

    private static LinkRate rate(String lanes, String speed) {
        return lanes.matches("\\d{1,2}")
                ? new LinkRate(Integer.parseInt(lanes), speed)
                : LinkRate.UNKNOWN;
    }

    /**
     * With -p a switch's ports are all listed, downwards. The last cable has both its ends at the
     * very end.
     */
    private void requireFirstPortOfLastSwitch() {
        if (lastPortLine != null
                && lastPortLine.device().kind() == Kind.SWITCH
                && !emptyPorts.isEmpty()) {
            var first = new End(lastPortLine.device(), 1);
            if (!ports.containsKey(first) && !emptyPorts.contains(first)) {
                throw unusable(
                        "is cut short: it ends among the ports of 0x%016x"
                                .formatted(first.device().guid()));
            }
        }
    }

    private Cabling cabling() {
        requireFirstPortOfLastSwitch();
        var switches = new LinkedHashMap<Device, Switch>();
        descriptions.forEach(
                (device, name) -> {
                    if (device.kind() == Kind.SWITCH) {
                        switches.put(device, new Switch(device.guid(), Text.plain(name).strip()));
                    }
                });
        ports.forEach(
                (own, listed) -> {
                    Listed back = otherEnd(own, listed);
                    Switch near = switches.get(own.device());
                    if (near != null) {
                        plugIn(
                                near,
                                own.port(),
                                listed,
                                back,
                                switches.get(listed.peer().device()));
                    }
                });
        if (switches.values().stream().allMatch(each -> each.adapters.isEmpty())) {
            throw unusable(
                    descriptions.isEmpty()
                            ? "is not the output of ibnetdiscover"
                            : "has no adapter that is cabled to a switch, so it may be cut short");
        }
        return new Cabling(file, switches.values());
    }

    private Listed otherEnd(End own, Listed listed) {
        Listed back = ports.get(listed.peer());
        if (back == null) {
            throw unusable(
                    "is cut short: line %d has a cable to port %d of 0x%016x, which is not listed"
                            .formatted(
                                    listed.line(),
                                    listed.peer().port(),
                                    listed.peer().device().guid()));
        }
        if (!back.peer().equals(own)) {
            throw unusable(
                    "contradicts itself: lines %d and %d have two cables in one port"
                            .formatted(listed.line(), back.line()));
        }
        return back;
    }

    private void plugIn(Switch near, int port, Listed listed, Listed back, @Nullable Switch far) {
        End peer = listed.peer();
        LinkRate rate = listed.rate().isKnown() ? listed.rate() : back.rate();
        String description = Text.plain(descriptions.getOrDefault(peer.device(), "")).strip();
        if (far != null) {
            near.cables.add(new Cable(near, port, far, peer.port(), rate));
        } else if (peer.device().kind() == Kind.ADAPTER
                && !description.contains("Aggregation Node")) {
            near.adapters.add(
                    new Adapter(
                            peer.device().guid(),
                            peer.port(),
                            description,
                            back.model(),
                            near,
                            port,
                            rate));
        }
    }

    private Failure unusable(String reason) {
        return Failure.usage(
                Text.plain("--topology " + file + " " + reason + "."),
                "save all that `ibnetdiscover` or `ibnetdiscover -p` prints on a node of this"
                        + " fabric.");
    }
}
