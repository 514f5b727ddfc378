package dev.tidemark.benchmark;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A way to start the service. */
interface Launch {

    /** The command that runs it in {@code folder} with those arguments. */
    ProcessBuilder command(Path folder, List<String> arguments);

    static Launch jar(Path jar, List<String> jvmOptions) {
        return (folder, arguments) -> {
            List<String> words = new ArrayList<>(List.of(Command.java()));
            words.addAll(jvmOptions);
            words.addAll(List.of("-jar", jar.toString()));
            words.addAll(arguments);
            return Command.of(words).directory(folder.toFile());
        };
    }

    /** The README's command, on the classes that the jar was built from. */
    static Launch maven() {
        return (folder, arguments) -> Command.of(List.of(
                "./mvnw",
                "-B",
                "-Dmaven.main.skip",
                "-Dmaven.resources.skip",
                "-Dmaven.test.skip",
                "-Dspring-boot.run.workingDirectory=" + folder,
                "-Dspring-boot.run.arguments=" + String.join(" ", arguments),
                "spring-boot:run"));
    }
}
