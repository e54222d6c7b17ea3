package org.jperftest.analysis.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jperftest.analysis.text.Text;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.result.Failure;

/**
 * A page that needs no network. Its script builds it from the data, and sets text only as text.
 *
 * @param script the resource that draws this kind of page
 */
public record Html(String script, Object data) {
    private static final Pattern INCLUDE = Pattern.compile("/\\* include (\\S+) \\*/");
    private static final String OWN = "/org/jperftest/analysis/page/";
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/";

    /** Refuses a place where a page would replace a result. */
    public static OutputFile checkedFile(Path out) {
        OutputFile file = OutputFile.checked(out);
        if (out.toFile().isFile()
                && out.toFile().length() > 0
                && !out.toString().matches("(?is).*\\.html?")) {
            throw Failure.usage(
                    Text.plain(out + " exists and is not a page, so it may be a result."),
                    "give --out a name that ends in .html.");
        }
        return file;
    }

    public String text() {
        return expand(resource(OWN + "page.html"));
    }

    /** One pass, so that the data is not searched for further includes. */
    private String expand(String template) {
        return INCLUDE.matcher(template)
                .replaceAll(include -> Matcher.quoteReplacement(content(include.group(1))));
    }

    private String content(String name) {
        return switch (name) {
            case "data" -> json().replace("<", "\\u003c"); // So that no label closes the script.
            case "script" -> expand(content(script));
            default -> resource(path(name));
        };
    }

    /** Another module names its own resources from the root. */
    private static String path(String name) {
        if (name.startsWith("/")) {
            return name;
        }
        return name.startsWith("uplot/") ? name.replace("uplot/", UPLOT) : OWN + name;
    }

    private String json() {
        try {
            return Json.mapper()
                    .writer()
                    .without(SerializationFeature.INDENT_OUTPUT)
                    .writeValueAsString(data);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String resource(String name) {
        try {
            return IOUtils.resourceToString(name, UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
