package org.jperftest.cli;

import static java.util.Comparator.comparingInt;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;

/** Finds what a mistyped flag or command was meant to be. */
public final class Spelling {
    /**
     * One slip is allowed for so many letters, and never more than two. A wrong guess is worse than
     * none.
     */
    private static final int LETTERS_PER_SLIP = 4;

    private static final int MOST_SLIPS = 2;

    private Spelling() {}

    /**
     * The nearest of the names, if one is near. Case, leading dashes, and - against _ do not count.
     */
    public static Optional<String> nearest(String typed, Collection<String> names) {
        String word = plain(typed);
        int allowed = Math.min(word.length() / LETTERS_PER_SLIP, MOST_SLIPS);
        return names.stream()
                .filter(
                        name ->
                                plain(name).length() > 1
                                        && Math.abs(plain(name).length() - word.length())
                                                <= allowed)
                .min(comparingInt(name -> slips(word, plain(name))))
                .filter(name -> slips(word, plain(name)) <= allowed);
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replace('_', '-').replaceFirst("^-+", "");
    }

    /** The edit distance, in which two neighbours that are swapped count once. */
    private static int slips(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replaced = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replaced, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && a.charAt(i - 1) == b.charAt(j - 2)
                        && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
