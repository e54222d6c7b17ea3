package org.jperftest.analysis.runs;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.analysis.runs.Complaints.Topic;
import org.jperftest.analysis.runs.Log.Line;
import org.jspecify.annotations.Nullable;

/**
 * Finds the runs in what one process after another printed, perftest or jperftest. A title starts a
 * run, and so does a table without one. Every table ends up as a run or as a problem.
 */
final class PerftestLog {
    private static final Pattern SETTING = Pattern.compile("\\G ?([\\w*. -]{1,40}?) ?: (\\S+)");
    private static final Pattern ADDRESS = Pattern.compile("(local|remote) address: LID (\\w+)");
    private static final Pattern GID = Pattern.compile("GID: (\\d{1,3}(?::\\d{1,3}){15})");

    /** What perftest prints while it sets up buffers on a GPU, and not while it frees them. */
    private static final Pattern GPU =
            Pattern.compile(
                    "(?<cuda>initializing CUDA|cuMemAlloc\\w*\\(\\) of|creating CUDA Ctx)"
                            + "|(?<rocm>Using ROCm Device)"
                            + "|device name = \\[(?<name>[^]]+)]");

    private static final List<String> GPU_WORDS = List.of("CUDA", "cuMem", "ROCm", "device name");
    private static final int MOST_BANNER_LINES = 1000;
    private static final String RULE = "-".repeat(87);

    private static final Pattern JSON_RESULT =
            Pattern.compile("test_info\"?: ?\\{|\"primaryMetric\" ?:|\"messageBytes\" ?:");

    /** Where in a run's output we are. */
    private enum Part {
        BANNER,
        ADDRESSES,
        TABLE,
        /** The single samples that {@code -U} and {@code -H} print before each row. */
        SAMPLES,
        /** Each end's share of a table, which {@code --report-both} prints after it. */
        SHARE,
        END
    }

    private final Path file;
    private final String label;
    private final @Nullable String untitledTest;
    private final Contents contents;

    /** The names and values in lines that have been seen. Most lines of a long log are repeats. */
    private final Map<String, List<String[]>> bannerLines;

    private final Complaints complaints = new Complaints();

    // What the lines before a title say of the run to come.
    private boolean serverIsNext;
    private String memory = RunSetup.HOST_MEMORY;
    private @Nullable String gpu;

    private @Nullable PerftestRunBuilder run;
    private boolean titled;
    private Part part = Part.END;
    private PerftestTable table = new PerftestTable(List.of());
    private String end = "";
    private @Nullable Line lastRow;
    private @Nullable Line cutRow;
    private @Nullable UnusableFile defect;
    private int lineNumber;

    /**
     * The first line that perftest printed. It refuses most options after that and before its
     * title.
     */
    private @Nullable Line started;

    private boolean anyRun;
    private boolean hasJson;

    /** Reads a log, with a reader for the lines of each prefix. */
    static void read(Path name, Path file, @Nullable String untitledTest, Contents contents)
            throws IOException {
        var readers = new LinkedHashMap<String, PerftestLog>();
        var bannerLines = new HashMap<String, List<String[]>>();
        Function<String, PerftestLog> newReader =
                prefix ->
                        new PerftestLog(
                                name, Log.label(prefix), untitledTest, contents, bannerLines);
        Log.read(file, (prefix, line) -> readers.computeIfAbsent(prefix, newReader).line(line));
        readers.values().forEach(PerftestLog::finish);
    }

    private PerftestLog(
            Path file,
            String label,
            @Nullable String untitledTest,
            Contents contents,
            Map<String, List<String[]>> bannerLines) {
        this.bannerLines = bannerLines;
        this.file = file;
        this.label = label;
        this.untitledTest = untitledTest;
        this.contents = contents;
    }

    private void finish() {
        boolean explained = anyRun || !complaints.isEmpty();
        endRun();
        if (started != null && !explained) {
            contents.add(
                    UnusableFile.broken(
                            "shows that perftest started at line %d, but no test"
                                    .formatted(started.number())));
        }
    }

    private void line(Line line) {
        String text = line.text();
        lineNumber = line.number();
        if (part == Part.TABLE && run != null && PerftestTable.isOnlyNumbers(text)) {
            row(run, line); // Most of a long log, and none of the searches below could match.
            return;
        }
        if (part == Part.BANNER && run != null && bannerLines.containsKey(text)) {
            bannerLine(run, text);
            return;
        }
        if (text.equals(RULE)) {
            started = started == null ? line : started;
            if (run != null) {
                inRun(run, line);
            }
            return;
        }
        Topic topic = complaints.topic(line);
        Matcher title = text.endsWith("Test") ? PerftestRunBuilder.TITLE.matcher(text) : null;
        Matcher gpuLine = GPU_WORDS.stream().anyMatch(text::contains) ? GPU.matcher(text) : null;
        if (title != null && title.matches()) {
            endRun();
            begin(new PerftestRunBuilder("perftest", title, serverIsNext), line, true);
        } else if (text.contains("Waiting for client to connect")) {
            endRun();
            serverIsNext = true;
            started = started == null ? line : started;
        } else if (topic == Topic.LIMIT && run != null) {
            run.missedLimit(text);
        } else if (topic != Topic.NONE) {
            if (topic == Topic.GAVE_UP && part == Part.END && run != null && complaints.isEmpty()) {
                endRun(); // That run is whole. This is the next, which failed before its title.
            }
            complaints.add(line);
        } else if (!hasJson && text.indexOf(':') >= 0 && isJsonResult(text)) {
            hasJson = true;
            contents.add(
                    UnusableFile.broken(
                            "has a JSON result among other text at line %d. Save it by itself"
                                    .formatted(lineNumber)));
        } else if (gpuLine != null && gpuLine.find()) {
            noteGpu(gpuLine);
        } else if (text.contains("#bytes")
                && text.contains("#iterations")
                && !PerftestTable.isHeader(text)) {
            contents.add(
                    UnusableFile.broken(
                            "has a table at line %d whose lines begin with something unknown"
                                    .formatted(lineNumber)));
        } else if (PerftestTable.isHeader(text)) {
            header(line);
        } else if (run != null) {
            inRun(run, line);
        }
    }

    private static boolean isJsonResult(String text) {
        return (text.indexOf('"') >= 0 || text.contains("test_info"))
                && JSON_RESULT.matcher(text).find();
    }

    private void begin(PerftestRunBuilder next, Line line, boolean hasTitle) {
        run = next;
        anyRun = true;
        titled = hasTitle;
        part = Part.BANNER;
        serverIsNext = false;
        next.loggedAs(label, line.date());
        if (hasTitle) {
            next.memory(RunSetup.HOST_MEMORY);
        }
        describeMemory(next);
    }

    /** Releases differ in whether these lines come before the title or after it. */
    private void noteGpu(Matcher line) {
        if (line.group("name") != null) {
            gpu = line.group("name");
        } else {
            memory = line.group("cuda") != null ? RunSetup.CUDA_MEMORY : "ROCm";
        }
        if (run != null && run.sizes() == 0 && complaints.isEmpty() && !run.isServer()) {
            describeMemory(run);
        }
    }

    private void describeMemory(PerftestRunBuilder of) {
        if (!memory.equals(RunSetup.HOST_MEMORY)) {
            of.memory(memory);
        }
        if (gpu != null) {
            of.setting(RunSetup.GPU, gpu);
        }
        memory = RunSetup.HOST_MEMORY;
        gpu = null;
    }

    private void header(Line line) {
        if (part == Part.SHARE) {
            return;
        }
        table = PerftestTable.of(line.text());
        boolean continues =
                run != null && (part == Part.SAMPLES || (run.sizes() == 0 && defect == null));
        if (!continues) {
            endRun();
            String test = untitledTest == null ? "an unknown test" : untitledTest;
            begin(new PerftestRunBuilder("perftest table", test, false), line, false);
            if (untitledTest == null) {
                defect =
                        UnusableFile.broken(
                                "has perftest's table at line %d, but no title such as 'Send BW Test'. Name its test with --test"
                                        .formatted(lineNumber));
            } else if (test.endsWith("-bw") != table.isOfBandwidth()) {
                defect =
                        UnusableFile.broken(
                                "has a table at line %d that is not one of %s, which --test names"
                                        .formatted(lineNumber, test));
            }
        }
        part = Part.TABLE;
    }

    private void inRun(PerftestRunBuilder run, Line line) {
        String text = line.text();
        if (text.startsWith("#, cycles")) {
            defect = UnusableFile.broken("was made with -C, so its figures are CPU cycles");
            part = Part.SAMPLES;
        } else if (text.startsWith("#, ")) {
            part = Part.SAMPLES;
        } else if (text.equals("Local results:") || text.equals("Remote results:")) {
            part = Part.SHARE;
        } else if (part == Part.SHARE) {
            part = table.fits(text) ? Part.END : Part.SHARE;
        } else if (text.startsWith("-----") && part != Part.SAMPLES) {
            // In a pasted table, dashes may stand between the header and the rows.
            part = run.sizes() > 0 ? Part.END : titled ? Part.ADDRESSES : part;
        } else if (part == Part.BANNER && !text.startsWith("WARNING")) {
            bannerLine(run, text);
        } else if (part == Part.ADDRESSES) {
            address(run, text);
        } else if (part == Part.TABLE && PerftestTable.looksLikeARow(text)) {
            row(run, line);
        } else if (part == Part.END && table.fits(text)) {
            contents.add(
                    UnusableFile.foreign(
                            "has a row at line %d that is outside any table"
                                    .formatted(lineNumber)));
        }
    }

    private void bannerLine(PerftestRunBuilder run, String text) {
        if (bannerLines.size() > MOST_BANNER_LINES) {
            bannerLines.clear();
        }
        bannerLines
                .computeIfAbsent(
                        text,
                        _ ->
                                SETTING.matcher(text)
                                        .results()
                                        .map(pair -> new String[] {pair.group(1), pair.group(2)})
                                        .toList())
                .forEach(pair -> run.setting(pair[0], pair[1]));
    }

    private void address(PerftestRunBuilder run, String text) {
        Matcher address = ADDRESS.matcher(text);
        Matcher gid = GID.matcher(text);
        if (address.lookingAt()) {
            end = address.group(1).equals("local") ? "" : "remote ";
            run.address(end + "LID", address.group(2));
        } else if (gid.matches()) {
            run.address(end + "GID", asAddress(gid.group(1)));
        }
    }

    /** perftest prints a GID's bytes in decimal. On RoCE it is an IP address. */
    private static String asAddress(String gid) {
        String[] parts = gid.split(":", -1);
        var bytes = new byte[parts.length];
        for (int i = 0; i < parts.length; i++) {
            bytes[i] = (byte) Integer.parseInt(parts[i]);
        }
        try {
            return InetAddress.getByAddress(bytes).getHostAddress();
        } catch (UnknownHostException e) {
            throw new IllegalStateException("A GID has 16 bytes", e);
        }
    }

    private void row(PerftestRunBuilder run, Line line) {
        if (cutRow != null && defect == null) {
            defect = misfit(cutRow);
        }
        if (!table.fits(line.text())) {
            cutRow = line;
            return;
        }
        try {
            table.addRow(run, line.text());
            lastRow = line;
        } catch (UnusableFile e) {
            defect = e;
        }
    }

    private UnusableFile misfit(Line row) {
        return UnusableFile.broken(
                "is truncated or altered: line %d has %d numbers like 12.34 under %d headings"
                        .formatted(
                                row.number(),
                                PerftestTable.cells(row.text()).size(),
                                table.columns().size()));
    }

    private void endRun() {
        PerftestRunBuilder ended = run;
        if (!complaints.isEmpty()) {
            contents.add(complaints.take(label, ended == null ? null : ended.finish(file)));
        } else if (ended != null) {
            contents.part(() -> contents.add(whole(ended)));
        }
        run = null;
        part = Part.END;
        lastRow = null;
        cutRow = null;
        defect = null;
    }

    private Run whole(PerftestRunBuilder ended) {
        if (defect != null) {
            throw defect;
        }
        // The server of a read or atomic latency test prints no table.
        if (ended.isServer() && ended.sizes() == 0 && cutRow == null) {
            throw UnusableFile.foreign("has a perftest server's output without figures");
        }
        // An endless run has no closing dashes, and a kill may cut its last row.
        boolean endless =
                ended.repeatsASize()
                        || (ended.sizes() == 1
                                && lastRow != null
                                && PerftestTable.isWholePeriod(lastRow.text()));
        if (cutRow != null) {
            if (!ended.repeatsASize() || part == Part.END) {
                throw misfit(cutRow);
            }
            contents.add(
                    UnusableFile.foreign(
                            "has an endless run whose last row, line %d, is cut short. The others count"
                                    .formatted(cutRow.number())));
        }
        // People paste a table from its header to its last row.
        boolean pasted = !titled && ended.sizes() > 0;
        if (part != Part.END && part != Part.SHARE && !endless && !pasted) {
            throw UnusableFile.broken(
                            "is truncated, or its run failed: by line %d perftest's table%s has no %s"
                                    .formatted(
                                            lineNumber,
                                            label.isEmpty() ? "" : " of " + label,
                                            ended.sizes() > 0 ? "closing line of dashes" : "rows"))
                    .about(ended.finish(file), "");
        }
        return ended.finish(file);
    }
}
