package org.jperftest.analysis.text;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table for people. A column with no content is left out. */
public final class TextTable {
    /** A heading, and whether the column is aligned right. */
    public record Column(String heading, boolean numeric) {
        public static Column words(String heading) {
            return new Column(heading, false);
        }

        public static Column numbers(String heading) {
            return new Column(heading, true);
        }
    }

    private final List<Column> columns;
    private final List<List<String>> rows = new ArrayList<>();

    public TextTable(Column... columns) {
        this.columns = List.of(columns);
    }

    public void add(String... cells) {
        rows.add(List.of(cells));
    }

    public boolean isEmpty() {
        return rows.isEmpty();
    }

    public String plain() {
        int[] shown = shown();
        int[] widths = IntStream.range(0, columns.size()).map(this::width).toArray();
        var text = new StringBuilder();
        for (List<String> row : headingsAndRows()) {
            String line = join(shown, "  ", i -> pad(row.get(i), widths[i], columns.get(i)));
            text.append(line.stripTrailing()).append('\n');
        }
        return text.toString();
    }

    public String markdown() {
        int[] shown = shown();
        var lines = new ArrayList<String>();
        for (List<String> row : headingsAndRows()) {
            lines.add(join(shown, " | ", i -> Text.markdown(row.get(i))));
        }
        lines.add(1, join(shown, " | ", i -> columns.get(i).numeric() ? "---:" : "---"));
        return lines.stream().map(line -> "| " + line + " |\n").collect(Collectors.joining());
    }

    private List<List<String>> headingsAndRows() {
        var all = new ArrayList<>(rows);
        all.addFirst(columns.stream().map(Column::heading).toList());
        return all;
    }

    private int[] shown() {
        return IntStream.range(0, columns.size())
                .filter(i -> rows.stream().anyMatch(row -> !row.get(i).isEmpty()))
                .toArray();
    }

    private int width(int column) {
        return headingsAndRows().stream().mapToInt(row -> row.get(column).length()).max().orElse(0);
    }

    private static String pad(String cell, int width, Column column) {
        String padding = " ".repeat(width - cell.length());
        return column.numeric() ? padding + Text.plain(cell) : Text.plain(cell) + padding;
    }

    private static String join(int[] shown, String separator, IntFunction<String> cell) {
        return IntStream.of(shown).mapToObj(cell).collect(Collectors.joining(separator));
    }
}
