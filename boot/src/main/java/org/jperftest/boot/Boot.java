package org.jperftest.boot;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.util.jar.JarFile;

/** The Main-Class of every runnable jar. The manifest's Jperftest-Main names the real one. */
public final class Boot {
    private Boot() {}

    public static void main(String[] args) throws Throwable {
        if (JavaHomes.isRecent(System.getProperty("java.specification.version"))) {
            if (System.getProperty(Tuning.PROPERTY) == null) {
                tune(args);
            }
            runRealMain(args);
        } else {
            System.exit(Relaunch.run(JavaHomes.candidates(), jar(), args, System.err));
        }
    }

    /** Exec is compiled for Java 25, so this class can name it only in a string. */
    private static void tune(String[] args) throws ReflectiveOperationException {
        try {
            Class.forName("org.jperftest.boot.Exec")
                    .getDeclaredMethod("tuned", String[].class)
                    .invoke(null, (Object) args);
        } catch (InvocationTargetException noProcOrNoNativeAccess) {
            // An untuned JVM measures correctly too.
        }
    }

    static void runRealMain(String[] args) throws Throwable {
        try {
            Class.forName(realMain()).getMethod("main", String[].class).invoke(null, (Object) args);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static String realMain() throws IOException, URISyntaxException {
        // The JVM has this jar open already, and shares its index.
        try (JarFile jar = new JarFile(jar(), /* verify= */ false)) {
            return jar.getManifest().getMainAttributes().getValue("Jperftest-Main");
        }
    }

    private static File jar() throws URISyntaxException {
        return new File(Boot.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
