package org.jperftest.toolkit;

import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.jperftest.cli.Guide;
import org.jperftest.cuda.CudaDriver;
import org.jperftest.host.DevicePort;
import org.jperftest.host.Gpu;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PcieSlot;
import org.jperftest.host.PcieTree;
import org.jperftest.host.PortChoice;
import org.jperftest.host.PortCounters;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.toolkit.DeviceSurvey.Choice;
import org.jperftest.toolkit.DeviceSurvey.DeviceFacts;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Memlock;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** {@code jperftest devices}. */
@Command(
        name = "devices",
        mixinStandardHelpOptions = true,
        description =
                "List this host's adapters, ports, GIDs and GPUs, and warn of what will hurt a"
                        + " run.")
@Guide(
        examples = {"{} # every adapter", "{} -d mlx5_0 --json # one, for a script"},
        common = "-d --json")
public final class DevicesCommand implements Callable<Integer> {
    private static final Path STANDARD_OUTPUT = Path.of("-");

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Option(
            names = {"-d", "--ib-dev"},
            paramLabel = "DEVICE",
            description = "Only this device.")
    private @Nullable String named;

    @Option(
            names = "--address",
            paramLabel = "IP",
            converter = AddressLiteral.class,
            description = "Choose as a run would whose side channel has this local address.")
    private InetAddress local = InetAddress.getLoopbackAddress();

    @Option(
            names = "--json",
            paramLabel = "FILE",
            arity = "0..1",
            fallbackValue = "-",
            description = "Also write JSON to FILE. With no FILE, print JSON instead of the list.")
    private @Nullable Path json;

    @Override
    public Integer call() {
        boolean printJson = STANDARD_OUTPUT.equals(json);
        OutputFile file = json == null || printJson ? null : OutputFile.checked(json);
        DeviceSurvey survey = survey();
        var out = spec.commandLine().getOut();
        if (printJson) {
            out.print(Json.write(survey));
        } else {
            new DeviceListing(out).print(survey);
        }
        out.flush();
        survey.warnings().forEach(text -> spec.commandLine().getErr().println("Warning: " + text));
        if (file != null) {
            file.write(Json.write(survey));
        }
        return ExitStatus.PASSED.code();
    }

    private DeviceSurvey survey() {
        var warnings = new DeviceWarnings();
        var devices = new ArrayList<DeviceFacts>();
        List<String> names = named == null ? Devices.rdmaDevices() : List.of(named);
        if (names.isEmpty()) {
            warnings.noRdmaDevice();
            names = List.of(Devices.SHARED_MEMORY);
        }
        List<Gpu> gpus = gpus(warnings);
        for (String name : names) {
            try (Device device = Devices.open(name)) {
                List<DevicePort> ports = DevicePort.allOf(device);
                PcieSlot slot = PcieSlot.of(name);
                devices.add(DeviceFacts.of(device.info(), ports, slot, gpus, local));
                warnings.checkDevice(device.info(), ports, slot);
                for (DevicePort port : ports) {
                    warnings.checkCounters(
                            port, PortCounters.read(name, port.info().number()).stuck());
                }
            } catch (VerbsException e) {
                if (named != null) {
                    throw e;
                }
                warnings.add(String.valueOf(e.getMessage()));
            }
        }
        OptionalLong memlock = Memlock.limit();
        if (!names.contains(Devices.SHARED_MEMORY)) {
            warnings.checkMemlock(memlock);
        }
        return new DeviceSurvey(
                DeviceSurvey.FORMAT,
                HostSurvey.hostname(),
                memlock.isPresent() ? Long.valueOf(memlock.getAsLong()) : null,
                devices,
                gpus,
                choice(),
                warnings.list());
    }

    /** A missing driver is worth a warning only where a GPU is fitted. */
    private static List<Gpu> gpus(DeviceWarnings warnings) {
        try {
            return CudaDriver.gpus();
        } catch (Failure e) {
            if (PcieTree.ofHost().fittedGpus() > 0) {
                warnings.add(e.text());
            }
            return List.of();
        }
    }

    private @Nullable Choice choice() {
        try {
            var wishes = new PortChoice.Wishes(named, null, null, true);
            return Choice.of(PortChoice.choose(wishes, local, local));
        } catch (Failure | VerbsException _) {
            return null; // The warnings say why.
        }
    }

    /** Unlike picocli's converter, never asks DNS. */
    static final class AddressLiteral implements ITypeConverter<InetAddress> {
        @Override
        public InetAddress convert(String text) {
            try {
                return InetAddress.ofLiteral(text);
            } catch (IllegalArgumentException _) {
                throw new TypeConversionException("'" + text + "' is not an IP address");
            }
        }
    }
}
