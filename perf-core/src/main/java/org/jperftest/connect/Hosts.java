package org.jperftest.connect;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.jperftest.result.Problem;

/** Host names and addresses as users give and read them. */
public final class Hosts {
    private Hosts() {}

    /** Looks up a name or a literal, preferring IPv4 as stock perftest does. */
    public static InetAddress resolve(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw Failure.of(
                    Problem.Kind.UNREACHABLE,
                    "The host " + host + " is not known.",
                    "check its spelling, or give its IP address.");
        }
    }

    static String describe(InetSocketAddress address) {
        return address.getAddress().getHostAddress() + " port " + address.getPort();
    }
}
