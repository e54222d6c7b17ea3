package org.jperftest.report;

import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.LimitCheck;
import org.jperftest.result.TestResult;
import org.jperftest.spec.Limit;
import org.jperftest.spec.Settings;
import org.jspecify.annotations.Nullable;

/** A verdict as the JUnit XML that CI servers show. */
public final class JUnitXml {
    /** How a case ended. */
    public enum State {
        PASSED,
        FAILURE,
        ERROR,
        SKIPPED
    }

    /** One case, with what was found in words. */
    public record Case(String name, State state, String text) {}

    private JUnitXml() {}

    /** One case for the test's verdict, and one for each of this end's limits. */
    public static List<Case> cases(
            Settings settings, @Nullable TestResult result, @Nullable Failure failure) {
        List<LimitCheck> checks =
                result == null || result.limits() == null ? List.of() : result.limits();
        var cases = new ArrayList<Case>();
        if (failure == null) {
            cases.add(new Case("verdict", State.PASSED, "Passed."));
        } else {
            boolean found =
                    failure.status() == ExitStatus.DAMAGED
                            || failure.status() == ExitStatus.LIMIT_MISSED;
            cases.add(new Case("verdict", found ? State.FAILURE : State.ERROR, failure.text()));
        }
        for (LimitCheck check : checks) {
            State state = check.met() ? State.PASSED : State.FAILURE;
            cases.add(new Case(check.limit(), state, check.finding()));
        }
        if (checks.isEmpty()) {
            for (Limit limit : settings.limits()) {
                cases.add(
                        new Case(
                                limit.asArgument(),
                                State.SKIPPED,
                                "The test did not get to its end."));
            }
        }
        return cases;
    }

    /** The text of a file with one suite. */
    public static String write(String suite, Duration took, List<Case> cases) {
        var text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartDocument("UTF-8", "1.0");
            xml.writeCharacters("\n");
            xml.writeStartElement("testsuite");
            xml.writeAttribute("name", suite);
            xml.writeAttribute("tests", String.valueOf(cases.size()));
            xml.writeAttribute("failures", count(cases, State.FAILURE));
            xml.writeAttribute("errors", count(cases, State.ERROR));
            xml.writeAttribute("skipped", count(cases, State.SKIPPED));
            xml.writeAttribute("time", BigDecimal.valueOf(took.toMillis(), 3).toPlainString());
            for (Case one : cases) {
                xml.writeCharacters("\n  ");
                xml.writeStartElement("testcase");
                xml.writeAttribute("classname", "jperftest." + suite);
                xml.writeAttribute("name", legal(one.name()));
                if (one.state() == State.PASSED) {
                    xml.writeStartElement("system-out");
                } else {
                    xml.writeStartElement(one.state().name().toLowerCase(Locale.ROOT));
                    xml.writeAttribute("message", legal(one.text()).lines().findFirst().orElse(""));
                }
                xml.writeCharacters(legal(one.text()));
                xml.writeEndElement();
                xml.writeEndElement();
            }
            xml.writeCharacters("\n");
            xml.writeEndDocument();
            xml.close();
        } catch (XMLStreamException e) {
            throw new IllegalStateException("a string cannot fail to take text", e);
        }
        return text + "\n";
    }

    private static String count(List<Case> cases, State state) {
        return String.valueOf(cases.stream().filter(one -> one.state() == state).count());
    }

    /** XML 1.0 has no way to write most control characters. */
    private static String legal(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}\\x{FFFE}\\x{FFFF}&&[^\n\t]]", "?");
    }
}
