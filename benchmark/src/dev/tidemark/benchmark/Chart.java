package dev.tidemark.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws the ratios that {@code benchmark/chart.txt} names as bars. It has its own ground, so it suits any page. */
final class Chart {
    private static final Path BARS = Path.of("benchmark", "chart.txt");
    private static final int WIDTH = 760;
    private static final int LEFT = 320;
    private static final int LONGEST_BAR = 370;
    private static final int TOP = 44;
    private static final int LINE = 26;

    private static final String FRAME = """
            <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img">
            <title>%3$s</title>
            <style>
            text { font: 14px system-ui, sans-serif; fill: #1f2328 } .strong { font-weight: 600 }
            .ground { fill: #fff } .bar { fill: #54aeff } line { stroke: #1f2328; stroke-dasharray: 3 3 }
            @media (prefers-color-scheme: dark) {
              text { fill: #e6edf3 } .ground { fill: #0d1117 } .bar { fill: #1f6feb } line { stroke: #e6edf3 }
            }
            </style>
            <rect class="ground" width="%1$d" height="%2$d" rx="6"/>
            <text x="16" y="26">%3$s</text>
            %4$s</svg>
            """;
    private static final String TITLE = "Tidemark's speed as a multiple of its peer's. The dashes mark equal speed.";
    private static final String HEADING = """
            <text class="strong" x="16" y="%d">%s</text>
            """;
    private static final String BAR = """
            <text x="28" y="%1$d">%2$s</text>
            <rect class="bar" x="%3$d" y="%4$d" width="%5$d" height="18"/>
            <line x1="%6$d" x2="%6$d" y1="%7$d" y2="%8$d"/>
            <text class="strong" x="%9$d" y="%1$d">%10$.1f×</text>
            """;

    private record Bar(String heading, String label, double speed) {}

    private Chart() {}

    static void draw(Map<String, Results> races, Path file) throws IOException {
        List<Bar> bars = bars(races);
        double fastest = bars.stream().mapToDouble(Bar::speed).reduce(1, Math::max);
        int equal = LEFT + (int) Math.round(LONGEST_BAR / fastest);
        StringBuilder shapes = new StringBuilder();
        String heading = "";
        int y = TOP - LINE / 2;
        for (Bar bar : bars) {
            if (!bar.heading().equals(heading)) {
                heading = bar.heading();
                y += LINE + LINE / 3;
                shapes.append(String.format(Locale.ROOT, HEADING, y, escaped(heading)));
            }
            y += LINE;
            int length = (int) Math.round(LONGEST_BAR * bar.speed() / fastest);
            int behind = Math.max(LEFT + length, equal) + 8;
            String label = escaped(bar.label());
            shapes.append(String.format(
                    Locale.ROOT, BAR, y, label, LEFT, y - 14, length, equal, y - 18, y + 8, behind, bar.speed()));
        }
        Files.writeString(file, String.format(Locale.ROOT, FRAME, WIDTH, y + LINE, TITLE, shapes));
    }

    private static List<Bar> bars(Map<String, Results> races) throws IOException {
        List<Bar> bars = new ArrayList<>();
        for (String line : Files.readAllLines(BARS)) {
            if (!line.isBlank() && !line.startsWith("#")) {
                String[] fields = line.strip().split("\\s*\\|\\s*");
                races.getOrDefault(fields[2], new Results(fields[2], Map.of()))
                        .speed(fields[3], fields[4])
                        .ifPresentOrElse(
                                speed -> bars.add(new Bar(fields[0], fields[1], speed)),
                                () -> System.err.println("Not measured, so not drawn: " + line));
            }
        }
        return bars;
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}
