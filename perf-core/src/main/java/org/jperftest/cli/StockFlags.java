package org.jperftest.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Stack;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/**
 * Reads a command line as perftest would: its abbreviations, what it lets pass, and the flags that
 * jperftest refuses by name.
 */
final class StockFlags implements IParameterPreprocessor {
    /** The flags by what they are for. docs/perftest-flags.md has the same rows. */
    static final Map<String, String> BY_PURPOSE =
            Map.ofEntries(
                    Map.entry(
                            "other GPU and accelerator memory",
                            "--cuda_mem_type --use_data_direct --gpu_touch --use_rocm"
                                + " --use_rocm_dmabuf --use_neuron --use_neuron_dmabuf --use_hl"
                                + " --use_mlu --use_mlu_dmabuf --use_opencl --opencl_platform_id"
                                + " --use_musa --use_musa_bus_id --use_musa_dmabuf"
                                + " --use_musa_pcie_mapping"),
                    Map.entry(
                            "vendor extensions",
                            "--log_dci_streams --log_active_dci_streams --aes_xts --encrypt_on_tx"
                                    + " --sig_before --aes_block_size --kek_path --credentials_path"
                                    + " --data_enc_keys_number --data_enc_key_app_path --use_ooo"
                                    + " --sig_offload --unsolicited_write"
                                    + " --congest_type"),
                    Map.entry(
                            "raw Ethernet",
                            "-B --source_mac -E --dest_mac -J --dest_ip -K --dest_port -k"
                                    + " --source_port -Y --ethertype -Z -P --client -v --mac_fwd -G"
                                    + " --use_rss --local_mac --local_ip --local_port --remote_mac"
                                    + " --remote_ip --remote_port --tcp --raw_ipv6 --raw_mcast"
                                    + " --promiscuous --sniffer --vlan_en --vlan_pcp --flows"
                                    + " --flows_burst --reply_every --typical_pkt_size"),
                    Map.entry(
                            "an adapter's own memory and steering hints",
                            "--use-null-mr --use_ib_dm_dmabuf --tph_mem --cpu_id --ph"),
                    Map.entry(
                            "multicast (see `jperftest mcast`)",
                            "-g --mcg -M --MGID --connectionless"),
                    Map.entry("two ports at once", "-O --dualport --report-per-port"),
                    Map.entry("peers too old to trade versions", "--dont_xchg_versions"));

    static final List<String> TRANSPORTS = List.of("XRC", "DC", "SRD");

    private static final Pattern NUMBER_AND_LETTERS =
            Pattern.compile("([\\d.]+)\\p{Alpha}[\\p{Alpha}/]*");

    @Override
    @SuppressWarnings("JdkObsolete") // picocli's choice.
    public boolean preprocess(
            Stack<String> arguments,
            CommandSpec command,
            @Nullable ArgSpec unused,
            Map<String, Object> info) {
        try {
            for (int i = arguments.size() - 1; i >= 0 && !arguments.get(i).equals("--"); i--) {
                String argument = arguments.get(i);
                if (argument.startsWith("--")) {
                    String name = argument.split("=", 2)[0];
                    arguments.set(i, spellOut(name) + argument.substring(name.length()));
                }
            }
        } catch (Failure e) {
            throw new ParameterException(command.commandLine(), e.text(), e);
        }
        return false;
    }

    /**
     * The whole name, or what was given if it starts no name. perftest's flags come before ours, so
     * that a prefix in its scripts, such as {@code --recv}, keeps its meaning.
     */
    static String spellOut(String given) {
        refuse(given);
        var stock = new ArrayList<String>();
        var own = new ArrayList<String>();
        for (Flag<?> flag : Flags.all()) {
            if (flag.names().contains(given)) {
                return given;
            }
            if (flag.names().stream().anyMatch(name -> name.startsWith(given))) {
                (flag.is(Trait.OURS) ? own : stock).add(flag.toString());
            }
        }
        Stream.of("--help", "--version").filter(name -> name.startsWith(given)).forEach(stock::add);
        List<String> refused =
                BY_PURPOSE.values().stream()
                        .flatMap(names -> Arrays.stream(names.split(" ")))
                        .filter(name -> name.startsWith(given))
                        .sorted()
                        .toList();
        List<String> candidates = !stock.isEmpty() ? stock : !own.isEmpty() ? own : refused;
        if (candidates.size() > 1) {
            throw Failure.usage(
                    given + " could mean " + String.join(" or ", candidates) + ".",
                    "give more of the name.");
        }
        String name = candidates.isEmpty() ? given : candidates.getFirst();
        refuse(name);
        return name;
    }

    /** Changes {@code given}, the values by long name, to what {@link Settings} takes. */
    static void mend(TestKind kind, Map<String, String> given, Consumer<String> notices) {
        refuseTransport(given.getOrDefault(Flags.CONNECTION.name(), ""));
        for (Flag<?> flag : Flags.all()) {
            String value = given.get(flag.name());
            if (value != null && !flag.isIn(kind) && flag.isIgnoredElsewhere(value)) {
                given.remove(flag.name());
                notices.accept(flag + " has no effect in " + kind.tool() + ".");
            }
        }
        for (Flag<?> flag : List.of(Flags.LEAST_BANDWIDTH, Flags.LEAST_MESSAGE_RATE)) {
            Matcher value = NUMBER_AND_LETTERS.matcher(given.getOrDefault(flag.name(), ""));
            if (value.matches()) {
                given.put(flag.name(), value.group(1));
                notices.accept(
                        "%s %s is read as %s in the table's unit, as perftest reads it."
                                .formatted(flag, value.group(), value.group(1)));
            }
        }
        String mtu = given.getOrDefault(Flags.MTU.name(), "");
        if (mtu.matches("\\d+") && !mtu.matches("256|512|1024|2048|4096")) {
            given.remove(Flags.MTU.name());
            notices.accept("-m " + mtu + " is no RDMA MTU (256 to 4096), so the port's is used.");
        }
    }

    /** Throws if the argument starts with such a short flag. */
    static void refuseShort(String argument) {
        refuse(argument.substring(0, Math.min(2, argument.length())));
    }

    /** Throws if this value of -c is one of perftest's other transports. */
    private static void refuseTransport(String transport) {
        if (TRANSPORTS.contains(transport.toUpperCase(Locale.ROOT))) {
            throw Failure.usage(
                    "jperftest does not have -c " + transport + ", one of perftest's transports.",
                    "use RC, UC or UD, or run stock perftest for this test.");
        }
    }

    /** Throws if this is the whole name of such a flag. */
    static void refuse(String flag) {
        for (var row : BY_PURPOSE.entrySet()) {
            if ((" " + row.getValue() + " ").contains(" " + flag + " ")) {
                throw Failure.usage(
                        "jperftest does not have %s, perftest's flag for %s."
                                .formatted(flag, row.getKey()),
                        "leave it out, or run stock perftest for this test.");
            }
        }
    }
}
