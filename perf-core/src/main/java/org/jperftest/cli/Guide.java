package org.jperftest.cli;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** What a command's help opens with, and how it groups its options. {@link HelpLayout} reads it. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Guide {
    /**
     * Two or three shell lines, in which {@code {}} stands for the command and {@code #} starts a
     * comment.
     */
    String[] examples();

    /** The few options that most people need, between spaces. */
    String common();

    /** Each is a heading, a colon and its options. Those of no group come last. */
    String[] groups() default {};

    /** Whether the flags of the eight tools that are in no group go under their own topics. */
    boolean toolFlags() default false;
}
