package org.jperftest.verbs.ibverbs;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** The shared libraries, each loaded at its first use. */
enum NativeLibrary {
    LIBC("libc.so.6", "install glibc."),
    IBVERBS(
            "libibverbs.so.1",
            "install rdma-core 28 or later (Debian: libibverbs1 and ibverbs-providers; Red Hat:"
                    + " libibverbs)."),
    RDMACM(
            "librdmacm.so.1",
            "install rdma-core 28 or later (Debian: librdmacm1; Red Hat: librdmacm).");

    private final String soname;
    private final String remedy;

    @SuppressWarnings("ImmutableEnumChecker") // a cache of what the process has loaded
    private @Nullable SymbolLookup symbols;

    NativeLibrary(String soname, String remedy) {
        this.soname = soname;
        this.remedy = remedy;
    }

    /** Call this before touching the library's header class, whose own failure explains nothing. */
    @SuppressWarnings("restricted")
    synchronized SymbolLookup load() {
        if (symbols == null) {
            requireGeneratedLayouts(System.getProperty("os.name"), System.getProperty("os.arch"));
            try {
                symbols =
                        this == LIBC
                                ? Linker.nativeLinker().defaultLookup()
                                : SymbolLookup.libraryLookup(soname, Arena.global());
            } catch (IllegalArgumentException e) {
                throw new VerbsException("Cannot load " + soname + ".", remedy);
            }
        }
        return symbols;
    }

    MemorySegment find(String function) {
        var address = load().find(function);
        if (address.isEmpty()) {
            throw new VerbsException(soname + " is too old: it lacks " + function + ".", remedy);
        }
        return address.get();
    }

    /**
     * The bindings were generated on x86-64. On aarch64 only what follows a pthread mutex moves,
     * and {@link ExtendedVerb} allows for that. Elsewhere a call could go through the wrong
     * pointer.
     */
    static void requireGeneratedLayouts(String system, String architecture) {
        if (!system.equals("Linux")
                || !(architecture.equals("amd64") || architecture.equals("aarch64"))) {
            throw new VerbsException(
                    "The RDMA bindings hold the structure layouts of x86-64 Linux and aarch64"
                            + " Linux, but this is "
                            + system
                            + " on "
                            + architecture
                            + ".",
                    "run on one of those, or use the software device shm0.");
        }
    }
}
