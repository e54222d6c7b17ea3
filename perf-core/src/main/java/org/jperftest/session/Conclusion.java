package org.jperftest.session;

import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Tally;
import org.jperftest.result.TestResult;
import org.jspecify.annotations.Nullable;

/**
 * How a session ended.
 *
 * @param result null if it ended before it had a device
 * @param total all that was checked, margins included
 * @param failure what to tell the user unless it passed
 */
public record Conclusion(
        ExitStatus status, @Nullable TestResult result, Tally total, @Nullable Failure failure) {}
