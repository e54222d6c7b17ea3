package org.jperftest.analysis.compare;

import java.math.BigDecimal;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.Failure;

/** The value of {@code --threshold}. */
public final class Threshold {
    private Threshold() {}

    /** 0.05 for {@code 5} or {@code 5%}. */
    public static double fraction(String percent) {
        if (!percent.matches("(\\d{1,4}(\\.\\d+)?|\\.\\d+)%?")) {
            throw Failure.usage(
                    Text.plain("--threshold " + percent + " is not a percentage."),
                    "give one such as 5 or 2.5%.");
        }
        return new BigDecimal(percent.replace("%", "")).movePointLeft(2).doubleValue();
    }
}
