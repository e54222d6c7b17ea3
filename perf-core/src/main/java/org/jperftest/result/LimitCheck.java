package org.jperftest.result;

/**
 * How a test stood against one of its limits.
 *
 * @param limit as it was given, such as {@code --max p99=3us}
 * @param met false also if the run could not tell
 * @param finding the figure that was judged, or why there is none, as a sentence
 */
public record LimitCheck(String limit, boolean met, String finding) {}
