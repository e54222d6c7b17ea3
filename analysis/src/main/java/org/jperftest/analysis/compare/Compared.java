package org.jperftest.analysis.compare;

import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.text.TextTable;

/**
 * A comparison of any kind of results, ready to print.
 *
 * @param sides what was compared, a line each
 * @param findings its share in the conclusion, as are the notes
 */
public record Compared(
        List<String> sides,
        TextTable setups,
        TextTable figures,
        String csv,
        List<Statement> findings,
        List<String> notes) {
    /** For sides that could not be compared. */
    static Compared nothing(List<Statement> why) {
        return new Compared(List.of(), new TextTable(), new TextTable(), "", why, List.of());
    }

    String plain(boolean withFigures) {
        return text(Text::plain, TextTable::plain, withFigures);
    }

    String markdown() {
        return text(line -> "- " + Text.markdown(line), TextTable::markdown, true);
    }

    private String text(
            UnaryOperator<String> line, Function<TextTable, String> draw, boolean withFigures) {
        var text = new StringBuilder();
        sides.forEach(side -> text.append(line.apply(side)).append('\n'));
        text.append(sides.isEmpty() ? "" : "\n");
        for (TextTable table : withFigures ? List.of(setups, figures) : List.of(setups)) {
            text.append(table.isEmpty() ? "" : draw.apply(table) + "\n");
        }
        return text.toString();
    }
}
