package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The bindings were generated on x86-64. Debian's cross compiler says whether each offset, size and
 * constant in them is the same on aarch64.
 */
@Tag("simnic")
class Aarch64Test {
    private static final Pattern OFFSET = Pattern.compile("(\\w+)\\$offset");
    private static final Pattern CONSTANT = Pattern.compile("[A-Z][A-Z0-9_]+");
    private static final Pattern PTHREAD_TYPE = Pattern.compile("(__)?pthread_.*|__atomic_.*");

    /** What follows a pthread mutex, which is 8 bytes longer there. */
    private static final Set<String> MOVED =
            Set.of(
                    "ibv_context.abi_compat",
                    "ibv_context.sizeof",
                    "verbs_context.sizeof",
                    "ibv_qp.cond",
                    "ibv_qp.events_completed",
                    "ibv_qp.sizeof");

    @Test
    void onlyWhatFollowsAMutexMoves(@TempDir Path directory) throws Exception {
        var source = new StringBuilder();
        for (String header :
                List.of(
                        "errno.h",
                        "fcntl.h",
                        "net/if.h",
                        "poll.h",
                        "stddef.h",
                        "sys/mman.h",
                        "infiniband/verbs.h",
                        "rdma/rdma_cma.h")) {
            source.append("#include <").append(header).append(">\n");
        }
        for (String name : bindings()) {
            Class<?> binding = Class.forName("org.jperftest.bindings." + name);
            if (name.endsWith("_h")) {
                assertConstants(binding, source);
            } else {
                String type = (name.equals("ibv_gid") ? "union " : "struct ") + name;
                assertLayout(binding, name, type, source);
            }
        }
        assertThat(source)
                .contains("ibv_send_wr.wr.ud.remote_qkey", "MAP_HUGETLB", "ibv_qp.qp_num");

        Path file = Files.writeString(directory.resolve("layouts.c"), source);
        // rdma-core's headers are the same on every architecture, and libc's are the compiler's
        // own.
        Program.of("aarch64-linux-gnu-gcc", "-fsyntax-only", "-idirafter", "/usr/include", file)
                .run()
                .expect(0);
    }

    @Test
    void onlyTheClassThatAllowsForItUsesWhatMoves() throws IOException {
        try (var files = Files.walk(Lab.home().resolve("perf-core/src/main"))) {
            var users = new ArrayList<String>();
            for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
                String text = Files.readString(file);
                if (MOVED.stream().anyMatch(text::contains)
                        || text.matches(
                                "(?s).*\\b(ibv_context|ibv_qp|verbs_context)\\.(layout|allocate)\\(.*")) {
                    users.add(file.getFileName().toString());
                }
            }
            assertThat(users).containsExactly("ExtendedVerb.java");
        }
    }

    /** Without those of cuda.h, which only the CUDA toolkit has. */
    private static List<String> bindings() throws IOException {
        try (var files =
                Files.list(
                        Lab.home()
                                .resolve("verbs-bindings/src/main/java/org/jperftest/bindings"))) {
            return files.map(file -> file.getFileName().toString().replace(".java", ""))
                    .filter(name -> !name.matches("(?i)cuda_.*"))
                    .filter(name -> !name.contains("$") && !PTHREAD_TYPE.matcher(name).matches())
                    .toList();
        }
    }

    private static void assertConstants(Class<?> header, StringBuilder source)
            throws ReflectiveOperationException {
        for (Method method : header.getMethods()) {
            if (CONSTANT.matcher(method.getName()).matches()) {
                append(source, method.getName(), method.getName(), (Number) method.invoke(null));
            }
        }
    }

    /** An unnamed structure or union inside another has a nested class, named after its field. */
    private static void assertLayout(
            Class<?> binding, String name, String type, StringBuilder source)
            throws ReflectiveOperationException {
        append(
                source,
                name + ".sizeof",
                "sizeof(" + type + ")",
                (Number) binding.getMethod("sizeof").invoke(null));
        for (Method method : binding.getMethods()) {
            Matcher field = OFFSET.matcher(method.getName());
            if (field.matches()) {
                append(
                        source,
                        name + "." + field.group(1),
                        "offsetof(" + type + ", " + field.group(1) + ")",
                        (Number) method.invoke(null));
            }
        }
        for (Class<?> nested : binding.getClasses()) {
            if (Arrays.stream(nested.getMethods())
                    .anyMatch(method -> method.getName().equals("sizeof"))) {
                String field = nested.getSimpleName();
                assertLayout(
                        nested,
                        name + "." + field,
                        "__typeof__(((" + type + " *)0)->" + field + ")",
                        source);
            }
        }
    }

    private static void append(StringBuilder source, String name, String expression, Number here) {
        long there = here.longValue() + (MOVED.contains(name) ? 8 : 0);
        source.append("_Static_assert(%s == %d, \"%s\");\n".formatted(expression, there, name));
    }
}
