package org.jperftest.report;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Setup;
import org.jspecify.annotations.Nullable;

/** What a run says on stderr besides perftest's table. */
public final class Remarks {
    /** Queues hide a thread's absence up to about this share of the time. */
    private static final double NOTABLE_OFF_CORE = 0.05;

    private Remarks() {}

    /** One line on what was checked, and how much that covers. */
    public static String verdict(Plan plan, Tally total, boolean damaged) {
        long sent = total.lost() + total.checked();
        if (!plan.validates()) {
            return "Validation off: "
                    + (plan.peerTraits().stamps()
                            ? ""
                            : "a stock peer's messages have no counters, so ")
                    + "no order and no bytes were checked"
                    + (total.lost() > 0
                            ? String.format(
                                    Locale.ROOT,
                                    "; %,d of %,d messages were lost.",
                                    total.lost(),
                                    sent)
                            : ".");
        }
        String messages =
                String.format(
                        Locale.ROOT,
                        "%,d message%s",
                        total.checked(),
                        total.checked() == 1 ? "" : "s");
        if (damaged || total.reordered() > 0 || total.lost() > 0) {
            // On UC and UD loss is no failure, but it must not hide behind the word "passed".
            String head = damaged ? "Validation FAILED" : "Validation passed";
            if (!damaged && total.lost() > 0) {
                head =
                        String.format(
                                Locale.ROOT,
                                "Lost %.3g%% of the messages, which %s allows. The rest passed",
                                100.0 * total.lost() / sent,
                                plan.transport());
            }
            return String.format(
                            Locale.ROOT,
                            "%s: %s, %,d lost, %,d duplicated, %,d reordered, %,d corrupt; %s.",
                            head,
                            messages,
                            total.lost(),
                            total.duplicated(),
                            total.reordered(),
                            total.corrupt(),
                            coverage(total))
                    + late(total);
        }
        return "Validation passed: "
                + messages
                + " in order, "
                + coverage(total)
                + "."
                + late(total);
    }

    private static String late(Tally total) {
        return total.late() == 0
                ? ""
                : String.format(
                        Locale.ROOT,
                        " %,d became visible in GPU memory only after their completion, and were"
                                + " sound then.",
                        total.late());
    }

    private static String coverage(Tally total) {
        double percent = requireNonNullElse(total.bytesCheckedPercent(), 100.0);
        if (percent == 100) {
            return "every byte compared";
        }
        // Near the ends of the scale, whole percents would say "all" or "none".
        double shown = percent < 1 || percent > 99 ? percent : Math.floor(percent);
        return (shown == 0
                        ? "under 0.01"
                        : BigDecimal.valueOf(shown).stripTrailingZeros().toPlainString())
                + "% of their bytes compared (--validate full compares all)";
    }

    /** The percentiles that the table of a timed latency test has no columns for. */
    public static String percentiles(Latency latency) {
        return "Latency in us: min %.2f, p50 %.2f, "
                        .formatted(latency.min() / 1e3, latency.median() / 1e3)
                + (latency.supports(99) ? "p99 %.2f, ".formatted(latency.p99() / 1e3) : "")
                + (latency.supports(99.9) ? "p99.9 %.2f, ".formatted(latency.p999() / 1e3) : "")
                + "max %.2f, stdev %.2f.".formatted(latency.max() / 1e3, latency.stdev() / 1e3);
    }

    /** Lines on whatever besides the fabric may have shaped the figures. */
    public static List<String> influences(Setup setup, List<Measurement> rows) {
        Plan plan = setup.plan();
        long stalls = 0;
        long bounced = 0;
        double seconds = 0;
        long offCore = 0;
        for (Measurement row : rows) {
            stalls += row.bandwidth() == null ? 0 : row.bandwidth().receiverStalls();
            bounced += row.bandwidth() == null ? 0 : row.bandwidth().bouncedBytes();
            seconds += row.seconds();
            offCore += Math.max(offCoreMicros(row.jvm()), offCoreMicros(row.remoteJvm()));
        }
        var lines = new ArrayList<String>();
        if (seconds > 0 && offCore / 1e6 > NOTABLE_OFF_CORE * seconds) {
            lines.add(
                    String.format(
                            Locale.ROOT,
                            "The host is busy: a measuring thread was kept off its core for %.1f of"
                                    + " %.1f ms.",
                            offCore / 1e3,
                            seconds * 1e3));
        }
        if (stalls > 0) {
            lines.add(
                    "The receiver's ring ran dry " + stalls + (stalls == 1 ? " time." : " times."));
        }
        int sges = plan.queues().sges();
        if (sges > 1) {
            lines.add("Bounced " + bounced + " bytes to fit " + sges + " pieces to the device.");
        }
        lines.addAll(jvmActivity("this JVM", rows.stream().map(Measurement::jvm), plan));
        if (!setup.settings().get(Flags.LOOPBACK) && !plan.peer().isPassive()) {
            lines.addAll(
                    jvmActivity("the peer's JVM", rows.stream().map(Measurement::remoteJvm), plan));
        }
        return lines;
    }

    private static long offCoreMicros(@Nullable JvmActivity jvm) {
        return jvm == null ? 0 : jvm.offCoreMicros();
    }

    /** A latency test always has this line, so that a clean run is known to be clean. */
    private static List<String> jvmActivity(
            String whose, Stream<@Nullable JvmActivity> ofRows, Plan plan) {
        List<JvmActivity> runs = ofRows.filter(Objects::nonNull).toList();
        long pauses = runs.stream().mapToLong(JvmActivity::gcPauses).sum();
        if (runs.isEmpty() || (pauses == 0 && !plan.kind().isLatency())) {
            return List.of();
        }
        long paused = runs.stream().mapToLong(JvmActivity::gcMillis).sum();
        long compiled = runs.stream().mapToLong(JvmActivity::compilationMillis).sum();
        return List.of(
                "Inside the measurement %s had %d GC pauses (%d ms) and compiled for %d ms."
                        .formatted(whose, pauses, paused, compiled));
    }
}
