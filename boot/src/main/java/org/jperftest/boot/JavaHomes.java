package org.jperftest.boot;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Properties;

/** Finds an installed Java. launcher/find-java.sh searches the same places. */
final class JavaHomes {
    static final int REQUIRED = 25;

    private JavaHomes() {}

    /** Directories that may be a Java installation, the preferred first. */
    static List<File> candidates() {
        List<File> homes = new ArrayList<>();
        String javaHome = System.getenv("JAVA_HOME");
        if (javaHome != null && !javaHome.isEmpty()) {
            homes.add(new File(javaHome));
        }
        for (String directory : System.getenv().getOrDefault("PATH", "").split(":", -1)) {
            homeOf(new File(directory, "java")).ifPresent(homes::add);
        }
        String user = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        for (String parent :
                Arrays.asList(
                        "/usr/lib/jvm",
                        "/usr/lib64/jvm",
                        "/usr/java",
                        "/opt/java",
                        "/opt",
                        user + "/.sdkman/candidates/java",
                        user + "/.jdks",
                        user + "/.asdf/installs/java",
                        user + "/.local/share/mise/installs/java")) {
            File[] children = new File(parent).listFiles();
            if (children != null) {
                Arrays.sort(children);
                homes.addAll(Arrays.asList(children));
            }
        }
        return homes;
    }

    /** The {@code java} program of the first candidate that is recent enough. */
    static Optional<File> recentJava(List<File> candidates) {
        return candidates.stream()
                .filter(home -> isRecent(versionOf(home)))
                .map(home -> new File(home, "bin/java"))
                .filter(File::canExecute)
                .findFirst();
    }

    /** Judges versions such as 1.8, 25-ea and 25.0.3. Every start runs this, so it is no regex. */
    static boolean isRecent(String version) {
        int feature = 0;
        for (int i = 0; i < version.length() && Character.isDigit(version.charAt(i)); i++) {
            feature = feature * 10 + (version.charAt(i) - '0');
        }
        return feature >= REQUIRED;
    }

    /** The version in the release file, or nothing if this is not a Java installation. */
    static String versionOf(File home) {
        Properties release = new Properties();
        try (InputStream in = Files.newInputStream(new File(home, "release").toPath())) {
            release.load(in);
        } catch (IOException | IllegalArgumentException e) {
            return "";
        }
        return release.getProperty("JAVA_VERSION", "").replace("\"", "");
    }

    private static Optional<File> homeOf(File java) {
        try {
            return Optional.ofNullable(java.getCanonicalFile().getParentFile())
                    .map(File::getParentFile);
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
