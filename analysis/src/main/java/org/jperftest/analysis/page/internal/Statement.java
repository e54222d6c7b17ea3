package org.jperftest.analysis.page.internal;

/** One sentence of the verdict that a page opens with. */
public record Statement(Tone tone, String text) {
    /** From the gravest down, which is their order on the page. */
    public enum Tone {
        BAD,
        DOUBTFUL,
        GOOD
    }
}
