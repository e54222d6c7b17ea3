package org.jperftest.analysis.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jperftest.connect.Failure;

/** One value for each option that varies, in the order of the {@code --vary} options. */
record Combination(Map<String, String> options) {
    static final int LIMIT = 1000;

    /** Every combination of the {@code NAME=VALUE,...} lists. */
    static List<Combination> all(List<String> lists, Tool tool) {
        List<Combination> all = List.of(new Combination(Map.of()));
        for (String list : lists) {
            if (!list.matches("[^=,]+=[^,]+(,[^,]+)*+")) {
                throw Failure.usage(
                        "--vary " + list + " is not an option and its values.",
                        "write it like --vary mtu=1024,4096.");
            }
            String name = tool.longName(list.substring(0, list.indexOf('=')).strip());
            all = multiply(all, name, values(name, list.substring(list.indexOf('=') + 1), tool));
        }
        return all;
    }

    private static List<String> values(String name, String list, Tool tool) {
        List<String> values = List.of(list.strip().split(" *, *"));
        if (values.stream().distinct().count() < values.size()) {
            throw Failure.usage(
                    "--vary " + name + " names a value twice.", "use --repeat for repeats.");
        }
        if (tool.isSwitch(name)
                && !values.stream().allMatch(value -> value.matches("true|false"))) {
            throw Failure.usage(
                    "--" + name + " is a switch.", "write --vary " + name + "=false,true.");
        }
        return values;
    }

    private static List<Combination> multiply(
            List<Combination> known, String name, List<String> values) {
        if (known.getFirst().options.containsKey(name)) {
            throw Failure.usage(
                    "--vary names " + name + " twice.", "list all its values in one --vary.");
        }
        if ((long) known.size() * values.size() > LIMIT) {
            throw Failure.usage(
                    "That is more than the limit of " + LIMIT + " combinations.",
                    "vary fewer options or values at a time.");
        }
        var product = new ArrayList<Combination>();
        for (Combination partial : known) {
            for (String value : values) {
                var options = new LinkedHashMap<>(partial.options);
                options.put(name, value);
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
