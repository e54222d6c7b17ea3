package org.jperftest.verbs.ibverbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jperftest.bindings.ibv_recv_wr;
import org.jperftest.bindings.ibv_send_wr;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.bindings.libc_h;
import org.jperftest.bindings.rdmacm_h;
import org.jperftest.verbs.VerbsException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the hand-written code assumes about the generated bindings. */
class BindingsTest {
    @ParameterizedTest
    @CsvSource({"Mac OS X, aarch64", "Linux, ppc64le", "Linux, i386", "FreeBSD, amd64"})
    void otherLayoutsAreRefused(String system, String architecture) {
        assertThatThrownBy(() -> NativeLibrary.requireGeneratedLayouts(system, architecture))
                .isInstanceOf(VerbsException.class)
                .hasMessageContainingAll("x86-64 Linux", system + " on " + architecture, "shm0");
    }

    @ParameterizedTest
    @CsvSource({"amd64", "aarch64"})
    void theGeneratedLayoutsAreAccepted(String architecture) {
        assertThatNoException()
                .isThrownBy(() -> NativeLibrary.requireGeneratedLayouts("Linux", architecture));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "FCNTL") // variadic, so no descriptor
    void eachFunctionFitsTheSharedHandle(NativeFunction function)
            throws ReflectiveOperationException {
        try {
            function.library().find(function.symbol());
        } catch (VerbsException e) {
            abort(e.getMessage());
        }
        Class<?> header =
                switch (function.library()) {
                    case LIBC -> libc_h.class;
                    case IBVERBS -> ibverbs_h.class;
                    case RDMACM -> rdmacm_h.class;
                };
        var generated =
                (FunctionDescriptor)
                        header.getMethod(function.symbol() + "$descriptor").invoke(null);

        assertThat(generated.toMethodType().parameterList())
                .hasSize(function.arity)
                .isSubsetOf(byte.class, int.class, long.class, MemorySegment.class);
        assertThat(generated.toMethodType().returnType())
                .isIn(void.class, int.class, long.class, MemorySegment.class);
    }

    @Test
    void aSendRequestStartsLikeAReceive() {
        assertThat(
                        List.of(
                                ibv_send_wr.wr_id$offset(),
                                ibv_send_wr.next$offset(),
                                ibv_send_wr.sg_list$offset(),
                                ibv_send_wr.num_sge$offset()))
                .containsExactly(
                        ibv_recv_wr.wr_id$offset(),
                        ibv_recv_wr.next$offset(),
                        ibv_recv_wr.sg_list$offset(),
                        ibv_recv_wr.num_sge$offset());
    }
}
