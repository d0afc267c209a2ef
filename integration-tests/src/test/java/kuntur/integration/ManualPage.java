package kuntur.integration;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import kuntur.os.DirectoryTrees;

/** The fenced blocks of one page of the manual. */
record ManualPage(String name, List<Block> blocks) {
  private static final Pattern FENCED_BLOCK = Pattern.compile("(?ms)^ *```(\\w*)\n(.*?)^ *```");

  record Block(String language, String text) {}

  static List<ManualPage> readAll() throws IOException {
    List<ManualPage> pages = new ArrayList<>();
    for (Path directory : List.of(Installation.CHECKOUT, Installation.CHECKOUT.resolve("docs"))) {
      for (Path file : DirectoryTrees.listEntries(directory)) {
        String name = file.getFileName().toString();
        if (name.endsWith(".md")) {
          pages.add(
              new ManualPage(
                  name,
                  FENCED_BLOCK
                      .matcher(Files.readString(file))
                      .results()
                      .map(block -> new Block(block.group(1), block.group(2)))
                      .toList()));
        }
      }
    }
    return pages;
  }

  /** Returns the page's shell commands, without trailing comments or a console block's output. */
  List<String> getCommands() {
    return blocks.stream()
        .flatMap(block ->
            switch (block.language()) {
              case "sh", "bash", "shell" -> block.text().lines();
              case "console" ->
                  block
                      .text()
                      .lines()
                      .filter(line -> line.startsWith("$ "))
                      .map(line -> line.substring(2));
              default -> Stream.<String>empty();
            })
        .map(line -> line.replaceFirst("  +# .*", ""))
        .toList();
  }

  @Override
  public String toString() {
    return name;
  }
}
