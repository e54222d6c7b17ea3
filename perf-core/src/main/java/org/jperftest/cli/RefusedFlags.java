package org.jperftest.cli;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jperftest.result.Failure;

/** perftest's flags that jperftest does not have. Each is refused by name, with the reason. */
final class RefusedFlags {
    /** The flags by what they are for. docs/perftest-flags.md has the same rows. */
    static final Map<String, String> BY_PURPOSE =
            Map.ofEntries(
                    Map.entry(
                            "GPU and accelerator memory",
                            "--use_cuda --use_cuda_bus_id --cuda_mem_type --use_cuda_dmabuf"
                                + " --use_cuda_pcie_mapping --use_data_direct --gpu_touch"
                                + " --use_rocm --use_rocm_dmabuf --use_neuron --use_neuron_dmabuf"
                                + " --use_hl --use_mlu --use_mlu_dmabuf --use_opencl"
                                + " --opencl_platform_id --use_musa --use_musa_bus_id"
                                + " --use_musa_dmabuf --use_musa_pcie_mapping"),
                    Map.entry(
                            "vendor extensions",
                            "--log_dci_streams --log_active_dci_streams --aes_xts --encrypt_on_tx"
                                    + " --sig_before --aes_block_size --kek_path --credentials_path"
                                    + " --data_enc_keys_number --data_enc_key_app_path --use_ooo"
                                    + "  --sig_offload --unsolicited_write"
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

    private RefusedFlags() {}

    static List<String> startingWith(String prefix) {
        return BY_PURPOSE.values().stream()
                .flatMap(names -> Arrays.stream(names.split(" ")))
                .filter(name -> name.startsWith(prefix))
                .sorted()
                .toList();
    }

    /** Throws if the argument starts with such a short flag. */
    static void refuseShort(String argument) {
        refuse(argument.substring(0, Math.min(2, argument.length())));
    }

    /** Throws if this value of -c is one of perftest's other transports. */
    static void refuseTransport(String transport) {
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
                        "jperftest does not have "
                                + flag
                                + ", perftest's flag for "
                                + row.getKey()
                                + ".",
                        "leave it out, or run stock perftest for this test.");
            }
        }
    }
}
