package org.jperftest.analysis.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jperftest.result.Failure;

/** One value for each option that varies, in the order of the {@code --vary} options. */
record Combination(Map<String, String> options) {
    static final int LIMIT = 1000;

    /** Every combination of the {@code NAME=VALUE,...} lists. Names joined by + step together. */
    static List<Combination> all(List<String> lists, Tool tool) {
        List<Combination> all = List.of(new Combination(Map.of()));
        var named = new HashSet<String>();
        for (String list : lists) {
            if (!list.matches("[^=,]+=[^,]+(,[^,]+)*+")) {
                throw Failure.usage(
                        "--vary " + list + " is not an option and its values.",
                        "write it like --vary mtu=1024,4096, or for options that step together like"
                                + " --vary ib-dev+remote-ib-dev=mlx5_0,mlx5_1.");
            }
            String[] sides = list.split("=", 2);
            List<String> names = split(sides[0], "\\+").stream().map(tool::longName).toList();
            for (String name : names) {
                if (!named.add(name)) {
                    throw Failure.usage(
                            "--vary names " + name + " twice.",
                            "list all its values in one --vary.");
                }
            }
            List<Map<String, String>> steps =
                    split(sides[1], ",").stream().map(step -> step(names, step, tool)).toList();
            if (steps.stream().distinct().count() < steps.size()) {
                throw Failure.usage(
                        "--vary " + String.join("+", names) + " names a value twice.",
                        "use --repeat for repeats.");
            }
            all = multiply(all, steps);
        }
        return all;
    }

    /** One value for all the names, or one for each. */
    private static Map<String, String> step(List<String> names, String step, Tool tool) {
        List<String> values = names.size() == 1 ? List.of(step) : split(step, "\\+");
        if (values.contains("") || (values.size() != 1 && values.size() != names.size())) {
            throw Failure.usage(
                    "'%s' is not a value for %s.".formatted(step, String.join("+", names)),
                    "between commas, give one value for all its options, or one for each, joined by"
                            + " +.");
        }
        var options = new LinkedHashMap<String, String>();
        for (String name : names) {
            String value = values.get(values.size() == 1 ? 0 : options.size());
            if (tool.isSwitch(name) && !value.matches("true|false")) {
                throw Failure.usage(
                        "--" + name + " is a switch.", "write --vary " + name + "=false,true.");
            }
            options.put(name, value);
        }
        return options;
    }

    private static List<String> split(String text, String separator) {
        return Stream.of(text.split(separator, -1)).map(String::strip).toList();
    }

    private static List<Combination> multiply(
            List<Combination> known, List<Map<String, String>> steps) {
        if ((long) known.size() * steps.size() > LIMIT) {
            throw Failure.usage(
                    "That is more than the limit of " + LIMIT + " combinations.",
                    "vary fewer options or values at a time.");
        }
        var product = new ArrayList<Combination>();
        for (Combination partial : known) {
            for (Map<String, String> step : steps) {
                var options = new LinkedHashMap<>(partial.options);
                options.putAll(step);
                product.add(new Combination(options));
            }
        }
        return product;
    }

    String label() {
        return options.isEmpty()
                ? "as given"
                : options.entrySet().stream().map(Object::toString).collect(joining(" "));
    }

    /** A name for its folder, which no value can lead out of. Empty if nothing varies. */
    String folderName() {
        return new TreeMap<>(options)
                .entrySet().stream()
                        .map(
                                option ->
                                        option.getKey()
                                                + "="
                                                + URLEncoder.encode(option.getValue(), UTF_8))
                        .collect(joining(","));
    }
}
