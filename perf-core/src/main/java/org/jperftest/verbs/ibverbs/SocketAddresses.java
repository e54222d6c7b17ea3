package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.jperftest.bindings.rdmacm_h;
import org.jperftest.bindings.sockaddr_in;
import org.jperftest.bindings.sockaddr_in6;
import org.jperftest.bindings.sockaddr_storage;
import org.jperftest.verbs.VerbsException;

/** Translates to and from {@code struct sockaddr}. */
final class SocketAddresses {
    private SocketAddresses() {}

    /** Equal addresses give equal bytes, which is how librdmacm finds a group to leave. */
    static long encode(InetSocketAddress address, Arena arena) {
        InetAddress host = address.getAddress();
        if (host == null) {
            throw new VerbsException(
                    "There is no host named " + address.getHostString() + ".",
                    "check the name, or give an IP address.");
        }
        MemorySegment encoded = sockaddr_storage.allocate(arena);
        MemorySegment bytes = MemorySegment.ofArray(host.getAddress());
        short port = Short.reverseBytes((short) address.getPort());
        if (host instanceof Inet6Address scoped) {
            sockaddr_in6.sin6_family(encoded, (short) rdmacm_h.AF_INET6());
            sockaddr_in6.sin6_port(encoded, port);
            sockaddr_in6.sin6_addr(encoded, bytes);
            sockaddr_in6.sin6_scope_id(encoded, scoped.getScopeId());
        } else {
            sockaddr_in.sin_family(encoded, (short) rdmacm_h.AF_INET());
            sockaddr_in.sin_port(encoded, port);
            sockaddr_in.sin_addr(encoded, bytes);
        }
        return encoded.address();
    }

    static InetSocketAddress decode(long address) {
        MemorySegment encoded = NativeMemory.struct(address, sockaddr_storage.layout());
        try {
            if (sockaddr_storage.ss_family(encoded) != rdmacm_h.AF_INET6()) {
                byte[] bytes = sockaddr_in.sin_addr(encoded).toArray(JAVA_BYTE);
                return at(InetAddress.getByAddress(bytes), sockaddr_in.sin_port(encoded));
            }
            byte[] bytes = sockaddr_in6.sin6_addr(encoded).toArray(JAVA_BYTE);
            InetAddress host = InetAddress.getByAddress(bytes);
            if (host instanceof Inet6Address && host.isLinkLocalAddress()) {
                host = Inet6Address.getByAddress(null, bytes, sockaddr_in6.sin6_scope_id(encoded));
            }
            return at(host, sockaddr_in6.sin6_port(encoded));
        } catch (UnknownHostException e) {
            throw new AssertionError("4 or 16 bytes are always an address", e);
        }
    }

    private static InetSocketAddress at(InetAddress host, short networkOrderPort) {
        return new InetSocketAddress(
                host, Short.toUnsignedInt(Short.reverseBytes(networkOrderPort)));
    }

    static String text(InetSocketAddress address) {
        return address.getHostString() + " port " + address.getPort();
    }
}
