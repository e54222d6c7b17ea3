package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.lab.harness.Subprocess;
import org.jperftest.report.Json;
import org.jperftest.testing.Ports;

/** Headless Chromium, through the chromedriver on PATH. Selenium's jars would slow the guest. */
final class Browser implements AutoCloseable {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final int port = Ports.free();
    private final Subprocess driver =
            Program.of("chromedriver", "--port=" + port).withoutSimnic().start();
    private final String session;

    Browser() {
        var flags =
                new ArrayList<>(
                        List.of(
                                "--headless",
                                "--disable-gpu",
                                "--disable-quic",
                                "--window-size=1280,2400",
                                "--disable-background-networking",
                                "--disable-component-update",
                                "--disable-dev-shm-usage"));
        if (new UnixSystem().getUid() == 0) {
            flags.add("--no-sandbox");
        }
        driver.awaitListening(port);
        var wishes =
                Map.of(
                        "goog:chromeOptions",
                        Map.of("args", flags),
                        "goog:loggingPrefs",
                        Map.of("browser", "ALL"));
        session =
                "/session/"
                        + call(
                                        "POST",
                                        "/session",
                                        Map.of("capabilities", Map.of("alwaysMatch", wishes)))
                                .path("sessionId")
                                .asText();
    }

    void open(Path page) {
        call("POST", session + "/url", Map.of("url", page.toUri().toString()));
    }

    /** Lays pages out for a window of this width, or for paper. */
    void emulate(String media, int width) {
        devTools("Emulation.setEmulatedMedia", Map.of("media", media));
        devTools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 1000, "deviceScaleFactor", 1, "mobile", false));
    }

    private void devTools(String command, Map<String, Object> parameters) {
        call("POST", session + "/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
    }

    /** The value of a JavaScript expression, once the page has been drawn. */
    JsonNode evaluate(String expression) {
        String script =
                "requestAnimationFrame(() => requestAnimationFrame(() => arguments[0](%s)))"
                        .formatted(expression);
        return call(
                "POST", session + "/execute/async", Map.of("script", script, "args", List.of()));
    }

    List<String> texts(String selector) {
        return evaluate(
                        "[...document.querySelectorAll('%s')].map(e => e.textContent)"
                                .formatted(selector))
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    void click(String selector) {
        JsonNode element =
                call(
                        "POST",
                        session + "/element",
                        Map.of("using", "css selector", "value", selector));
        call(
                "POST",
                session + "/element/" + element.elements().next().asText() + "/click",
                Map.of());
    }

    List<String> console() {
        return call("POST", session + "/se/log", Map.of("type", "browser"))
                .findValuesAsText("message");
    }

    @Override
    public void close() {
        try (driver;
                http) {
            call("DELETE", session, Map.of());
        }
    }

    private JsonNode call(String method, String path, Object body) {
        HttpRequest request =
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        .method(method, BodyPublishers.ofString(Json.write(body)))
                        .timeout(Lab.DEADLINE)
                        .build();
        try {
            HttpResponse<String> response = http.send(request, BodyHandlers.ofString());
            assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
            return Json.mapper().readTree(response.body()).path("value");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError(e);
        }
    }
}
