package org.jperftest;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.NetworkChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jperftest.channel.SideChannel;
import org.jperftest.channel.StockChannel;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Rules;
import org.jperftest.spec.Settings;
import org.jperftest.spec.Syntax;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.api.Test;

/** Holds the order of perf-core's packages. */
class ArchitectureTest {
    /** A package may use those in earlier rows, and none in its own row or a later one. */
    private static final List<List<String>> LAYERS =
            List.of(
                    List.of("verbs"),
                    List.of("verbs.ibverbs..", "verbs.shm..", "result.."),
                    List.of("scatter.."),
                    List.of("pool.."),
                    List.of("host..", "channel.."),
                    List.of("spec.."),
                    List.of("cuda.."),
                    List.of("engine.."),
                    List.of("session..", "report.."),
                    List.of("api.."),
                    List.of("cli.."));

    private static final JavaClasses CORE =
            new ClassFileImporter()
                    .importUrl(Device.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void everyPackageHasALayer() {
        classes().should().resideInAnyPackage(packages(from(0))).check(CORE);
    }

    @Test
    void aPackageDependsOnlyOnThoseAboveIt() {
        for (int layer = 0; layer < LAYERS.size(); layer++) {
            for (String name : LAYERS.get(layer)) {
                noClasses()
                        .that()
                        .resideInAnyPackage(packages(name))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(packages(from(layer).filter(p -> !p.equals(name))))
                        .allowEmptyShould(true)
                        .check(CORE);
            }
        }
    }

    @Test
    void theEngineKnowsNoFlagAndNoChannel() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("engine.."))
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Flags.class, Flag.class, Settings.class, Syntax.class, Rules.class)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage(packages("channel.."))
                .check(CORE);
    }

    @Test
    void aSessionKnowsItsPeerOnlyAsAProtocol() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("session.."))
                .and()
                .haveNameNotMatching(".*\\.(Jperftest|Perftest|ParameterBlock|StandingServer).*")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(SideChannel.class, StockChannel.class)
                .check(CORE);
    }

    @Test
    void theSignaturesOfTheLibraryNameOnlyWhatItOffers() {
        List<JavaClass> named =
                CORE.stream()
                        .filter(type -> type.getPackageName().equals("org.jperftest.api"))
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                        .filter(type -> type.getName().startsWith("org.jperftest."))
                        .toList();
        assertThat(named)
                .isNotEmpty()
                .filteredOn(type -> !type.getPackageName().matches(".*\\.(api|spec|result)"))
                .extracting(JavaClass::getName)
                .containsOnly(Transport.class.getName());
    }

    /** HotSpot passes over a name that matches nothing, and the loops would only get slower. */
    @Test
    void theLaunchersCompileCommandsNameMethodsThatExist() throws IOException {
        List<MatchResult> commands =
                Pattern.compile("dontinline,(.+)::(.+)")
                        .matcher(Files.readString(Path.of("..", "launcher", "jvm.options")))
                        .results()
                        .toList();
        assertThat(commands)
                .isNotEmpty()
                .allSatisfy(
                        command ->
                                assertThat(CORE.get(command.group(1)).getMethods())
                                        .anyMatch(
                                                method ->
                                                        List.of("*", method.getName())
                                                                .contains(command.group(2))));
    }

    @Test
    void theLibraryNeitherPrintsNorExitsNorSetsTheLocale() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages("cli.."))
                .should()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(Locale.class, "setDefault", Locale.Category.class, Locale.class)
                .check(CORE);
    }

    @Test
    void onlyTheLibibverbsProviderAndCudaTouchTheBindings() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages("verbs.ibverbs..", "cuda.."))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages("bindings.."))
                .check(CORE);
    }

    @Test
    void onlyTheSideChannelAndSharedMemorySeeSockets() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages("channel..", "verbs.shm.."))
                .should()
                .dependOnClassesThat(
                        assignableTo(Socket.class)
                                .or(assignableTo(ServerSocket.class))
                                .or(assignableTo(DatagramSocket.class))
                                .or(assignableTo(NetworkChannel.class)))
                .check(CORE);
    }

    private static Stream<String> from(int layer) {
        return LAYERS.stream().skip(layer).flatMap(List::stream);
    }

    private static String[] packages(String... names) {
        return packages(Stream.of(names));
    }

    private static String[] packages(Stream<String> names) {
        return names.map(name -> "org.jperftest." + name).toArray(String[]::new);
    }
}
