package org.jperftest.toolkit;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A step of the build, run on jperftest.jar. picocli is compiled for Java 5, and the AOT cache
 * takes no class that old. Given stack maps and a later version, its classes are cached too.
 */
final class UpgradeOldClasses {
    private static final ClassFileVersion JAVA_8 = ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0);

    private UpgradeOldClasses() {}

    public static void main(String[] args) throws IOException {
        var hierarchy = ClassHierarchyResolver.ofClassLoading(ClassLoader.getSystemClassLoader());
        var classFile =
                ClassFile.of(
                        ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
                        ClassFile.ClassHierarchyResolverOption.of(hierarchy));
        ClassTransform raiseVersion =
                (builder, part) -> builder.with(part instanceof ClassFileVersion ? JAVA_8 : part);
        // Rebuilding a method's code is what generates its stack map.
        var upgrade =
                raiseVersion.andThen(
                        ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));
        try (var jar = FileSystems.newFileSystem(Path.of(args[0]));
                var files = Files.walk(jar.getPath("picocli"))) {
            for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
                Files.write(file, classFile.transformClass(classFile.parse(file), upgrade));
            }
        }
    }
}
