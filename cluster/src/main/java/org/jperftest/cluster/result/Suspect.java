package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jperftest.result.ExitStatus;
import org.jspecify.annotations.Nullable;

/**
 * A node, link, group, switch or path that is not as it should be.
 *
 * @param nodes of a link that fails in one direction: the sender, then the receiver. Of a switch or
 *     a path: those behind it
 * @param switches of a switch or a path
 * @param symptom the gravest, if there are several; the evidence has them all
 * @param test the first that shows it, on {@code rail}
 * @param devices the adapters that show it
 * @param ports every port that is in it; absent in the files of release 0.1.0
 * @param headline a sentence's beginning, which the evidence ends
 * @param differences how its inventory differs from that of most nodes
 * @param repeat the server's command, then the client's
 * @param times in a burn-in, the passes in which it showed
 */
public record Suspect(
        Kind kind,
        List<String> nodes,
        @Nullable List<String> switches,
        Symptom symptom,
        @Nullable Way direction,
        @Nullable String test,
        @Nullable Integer rail,
        List<String> devices,
        @Nullable List<PortOnNode> ports,
        String headline,
        String evidence,
        List<String> differences,
        List<CommandOnNode> repeat,
        @Nullable List<Period> times) {

    public Suspect {
        nodes = List.copyOf(nodes);
        requireNonNull(headline);
    }

    /** Whether the fault may lie in its nodes. */
    public boolean blamesHosts() {
        return kind != Kind.SWITCH && kind != Kind.PATH;
    }

    /** The same, as all passes of a burn-in show it. */
    public Suspect seen(
            Symptom overall, String newHeadline, String newEvidence, List<Period> periods) {
        return new Suspect(
                kind,
                nodes,
                switches,
                overall,
                direction,
                test,
                rail,
                devices,
                ports,
                newHeadline,
                newEvidence,
                differences,
                repeat,
                periods);
    }

    /** From one instant to another. */
    public record Period(String from, String to) {}

    /** What is to blame. */
    public enum Kind {
        NODE,
        LINK,
        /** Nodes that are fine among themselves, and not with the rest. */
        GROUP,
        SWITCH,
        /** Some of the routes between leaves. */
        PATH;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What is wrong, gravest first. */
    public enum Symptom {
        DAMAGE(ExitStatus.DAMAGED),
        MISSING(ExitStatus.BROKEN),
        UNREACHABLE(ExitStatus.BROKEN),
        LOSS(ExitStatus.LIMIT_MISSED),
        SLOW(ExitStatus.LIMIT_MISSED),
        LATENCY(ExitStatus.LIMIT_MISSED),
        INTERMITTENT(ExitStatus.LIMIT_MISSED),
        ERRORS(ExitStatus.LIMIT_MISSED),
        CABLING(ExitStatus.LIMIT_MISSED);

        private final ExitStatus status;

        Symptom(ExitStatus status) {
            this.status = status;
        }

        public ExitStatus status() {
            return status;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** As the suspect sees it; for a link, as its first node does. */
    public enum Way {
        SENDING,
        RECEIVING,
        BOTH;

        public Way and(Way other) {
            return this == other ? this : BOTH;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What finds a port in a rack and in the fabric. */
    public record PortOnNode(
            String node,
            String device,
            int port,
            @Nullable String guid,
            @Nullable String pciAddress,
            @JsonProperty("switch") @Nullable String switchName,
            @Nullable Integer switchPort) {
        public static PortOnNode of(String node, NodeInventory.Port port) {
            return new PortOnNode(
                    node, port.device(), port.port(), port.guid(), port.pciAddress(), null, null);
        }

        public PortOnNode on(String leaf, @Nullable Integer leafPort) {
            return new PortOnNode(node, device, port, guid, pciAddress, leaf, leafPort);
        }

        /** The device, with the port's number unless it is the first. */
        public String name() {
            return port > 1 ? device + ":" + port : device;
        }

        /**
         * Such as {@code GUID 0xa088c20300a1b2c4, PCI 0000:5e:00.0, leaf04 port 17}, as far as it
         * is known.
         */
        public String identity() {
            return Stream.of(
                            Stream.ofNullable(guid).map(known -> "GUID " + known),
                            Stream.ofNullable(pciAddress).map(known -> "PCI " + known),
                            Stream.ofNullable(switchName)
                                    .map(
                                            known ->
                                                    known
                                                            + (switchPort == null
                                                                    ? ""
                                                                    : " port " + switchPort)))
                    .flatMap(part -> part)
                    .collect(joining(", "));
        }
    }

    /** A shell command, and where to run it. */
    public record CommandOnNode(String node, String command) {}
}
