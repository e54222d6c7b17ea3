package org.jperftest.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Limit;
import org.jperftest.spec.TestKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TestSpecTest {
    /** What a node or the call decides, and not the test. */
    private static final Set<Flag<?>> NOT_OF_THE_TEST =
            Set.of(
                    Flags.SERVER,
                    Flags.LOOPBACK,
                    Flags.PORT,
                    Flags.BIND,
                    Flags.DEVICE,
                    Flags.DEVICE_PORT,
                    Flags.GID_INDEX);

    @ParameterizedTest
    @EnumSource
    void aTestHasATypedMethodForEachOfItsOptionsAndRefusesTheOthers(TestKind kind)
            throws ReflectiveOperationException {
        TestSpec spec = TestSpec.of(kind, Map.of());
        var reached = new HashSet<String>();
        for (Method method : spec.getClass().getMethods()) {
            if (TestSpec.class.isAssignableFrom(method.getReturnType())
                    && !Modifier.isStatic(method.getModifiers())
                    && !method.getName().equals("with")) {
                Object[] values =
                        Arrays.stream(method.getParameterTypes())
                                .map(TestSpecTest::anyValue)
                                .toArray();
                try {
                    reached.addAll(((TestSpec) method.invoke(spec, values)).flags().keySet());
                } catch (InvocationTargetException e) {
                    assertThat(e.getCause()).hasMessageStartingWith(kind.tool() + " has no --");
                }
            }
        }
        assertThat(Flags.all())
                .filteredOn(
                        flag ->
                                flag.isIn(kind)
                                        && !flag.isIdleIn(kind)
                                        && flag.scope() != Flag.Scope.OUTPUT
                                        && !NOT_OF_THE_TEST.contains(flag))
                .extracting(Flag::name)
                .filteredOn(
                        name ->
                                !(kind.operation() == TestKind.Operation.ATOMIC
                                                && name.equals("size"))
                                        && !(kind.fetches() && name.equals("connection")))
                .isSubsetOf(reached);
    }

    private static Object anyValue(Class<?> type) {
        return type.isEnum()
                ? type.getEnumConstants()[0]
                : Map.<Class<?>, Object>of(
                                int.class,
                                1,
                                long.class,
                                1L,
                                double.class,
                                1.0,
                                Duration.class,
                                Duration.ofSeconds(1),
                                String.class,
                                "0000:5d:00.0",
                                List.class,
                                List.of(0),
                                long[].class,
                                new long[] {8},
                                Limit.class,
                                Limit.parse("loss=0", false))
                        .get(type);
    }

    @Test
    void anOptionLeavesTheOriginalAsItWas() {
        var plain = TestSpec.sendLatency();
        assertThat(plain.duration(Duration.ofMillis(1500)).cpus(List.of(2, 4)).flags())
                .isEqualTo(Map.of("duration", "1.5", "cpus", "2,4"));
        assertThat(plain).isEqualTo(TestSpec.sendLatency());
    }

    @Test
    void aNumberOutOfRangeIsRefusedAtOnce() {
        assertThatThrownBy(() -> TestSpec.readBandwidth().txDepth(0))
                .hasMessageContaining("--tx-depth");
    }
}
