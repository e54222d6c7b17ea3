package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.CtMember;
import org.jperftest.lab.harness.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A program that was written against the release still compiles and links. japicmp judges. */
@Tag("simnic")
class ReleasedApiTest {
    /** Between them, they hold every module and what it depends on. */
    private static final List<String> JARS =
            List.of("toolkit/target/jperftest.jar", "benchmarks/target/benchmarks.jar");

    /**
     * The inside of measure is exempt, but for the three classes that other signatures name. The
     * dots match the slashes of a signature too.
     */
    private static final Pattern EXEMPT =
            Pattern.compile(
                    "org.jperftest.measure.(?!(Trial|Quota|LocalPort)(?![\\w$]))|jmh_generated");

    @Test
    void noPublicTypeOrMemberHasChangedIncompatibly() {
        List<JApiClass> classes = compare(Lab.released(), Lab.home());

        assertThat(classes)
                .map(JApiClass::getFullyQualifiedName)
                .contains("org.jperftest.measure.Quota", "org.jperftest.benchmarks.Suite");
        assertThat(classes.stream().flatMap(ReleasedApiTest::breaks)).isEmpty();
    }

    /** Seen from today, the release has lost whatever was added since. */
    @Test
    void aBreakWouldBeNoticed() {
        assertThat(compare(Lab.home(), Lab.released()).stream().flatMap(ReleasedApiTest::breaks))
                .anyMatch(
                        line ->
                                line.contains("OutputFile.open")
                                        && line.contains("METHOD_REMOVED"));
    }

    private static List<JApiClass> compare(Path before, Path after) {
        var options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        options.setOldClassPath(JARS.stream().map(jar -> "" + before.resolve(jar)).toList());
        options.setNewClassPath(JARS.stream().map(jar -> "" + after.resolve(jar)).toList());
        options.getFilters()
                .getIncludes()
                .add(new JavadocLikePackageFilter("org.jperftest", false));
        var classes = new JarArchiveComparator(options).compare(archives(before), archives(after));
        return classes.stream()
                .filter(type -> type.getOldClass().filter(ReleasedApiTest::isOffered).isPresent())
                .filter(type -> !EXEMPT.matcher(type.getFullyQualifiedName()).find())
                .toList();
    }

    private static List<JApiCmpArchive> archives(Path checkout) {
        return JARS.stream()
                .map(jar -> new JApiCmpArchive(checkout.resolve(jar).toFile(), ""))
                .toList();
    }

    private static boolean isOffered(CtClass type) {
        return isOffered(type.getModifiers());
    }

    private static boolean isOffered(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static Stream<String> breaks(JApiClass type) {
        String name = type.getFullyQualifiedName();
        var found = new ArrayList<String>();
        add(found, name, type);
        add(found, name + "'s superclass", type.getSuperclass());
        type.getInterfaces().forEach(parent -> add(found, name + "'s interface", parent));
        type.getConstructors().forEach(each -> add(found, name, each, each.getOldConstructor()));
        type.getMethods()
                .forEach(
                        each -> add(found, name + "." + each.getName(), each, each.getOldMethod()));
        type.getFields()
                .forEach(
                        each ->
                                add(
                                        found,
                                        name + "." + each.getName(),
                                        each,
                                        each.getOldFieldOptional()));
        return found.stream();
    }

    /** A new member can break a program too: an abstract method does. */
    private static void add(
            List<String> found,
            String name,
            JApiCompatibility member,
            Optional<? extends CtMember> old) {
        String signature =
                old.map(was -> was.getSignature() + was.getGenericSignature()).orElse("");
        if (old.map(was -> isOffered(was.getModifiers())).orElse(true)
                && !EXEMPT.matcher(signature).find()) {
            add(found, name + old.map(CtMember::getSignature).orElse(""), member);
        }
    }

    private static void add(List<String> found, String name, JApiCompatibility element) {
        element.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .forEach(change -> found.add(name + ": " + change.getType()));
    }
}
