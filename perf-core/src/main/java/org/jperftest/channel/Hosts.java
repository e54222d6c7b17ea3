package org.jperftest.channel;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jspecify.annotations.Nullable;

/** Host names and addresses as users give and read them. */
public final class Hosts {
    private Hosts() {}

    /** Looks up a name or a literal, preferring IPv4 as stock perftest does. */
    public static InetAddress resolve(String host) {
        return resolve(host, false);
    }

    /** The same, but with {@code ipv6} it prefers that. */
    public static InetAddress resolve(String host, boolean ipv6) {
        try {
            InetAddress[] all = InetAddress.getAllByName(host);
            return Arrays.stream(all)
                    .filter(address -> !ipv6 || address instanceof Inet6Address)
                    .findFirst()
                    .orElse(all[0]);
        } catch (UnknownHostException e) {
            throw Failure.of(
                    Problem.Kind.UNREACHABLE,
                    "The host " + host + " is not known.",
                    "check its spelling, or give its IP address.");
        }
    }

    /** An address to listen on; null for the wildcard, which is every address of every family. */
    public static @Nullable InetAddress named(InetSocketAddress local) {
        if (local.isUnresolved()) {
            return resolve(local.getHostString());
        }
        return local.getAddress().isAnyLocalAddress() ? null : local.getAddress();
    }

    static String describe(InetSocketAddress address) {
        return address.getAddress().getHostAddress() + " port " + address.getPort();
    }
}
