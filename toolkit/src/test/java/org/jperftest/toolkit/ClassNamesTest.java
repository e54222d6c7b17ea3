package org.jperftest.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClassNamesTest {
    @Test
    void noTwoClassesShareAName() throws IOException {
        var names = new ArrayList<String>();
        try (Stream<Path> modules = Files.list(Path.of(".."))) {
            for (Path source :
                    modules.map(module -> module.resolve("src/main/java"))
                            .filter(Files::isDirectory)
                            .toList()) {
                try (Stream<Path> files = Files.walk(source)) {
                    files.map(file -> file.getFileName().toString())
                            .filter(name -> name.matches("[A-Z].*\\.java"))
                            .forEach(names::add);
                }
            }
        }
        assertThat(names).contains("TestSpec.java").doesNotHaveDuplicates();
    }
}
