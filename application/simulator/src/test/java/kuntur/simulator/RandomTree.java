package kuntur.simulator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import kuntur.classad.FileNames;

/** Random file trees with awkward names, as the content of each file by its relative path. */
final class RandomTree {
  private static final List<String> NAMES =
      List.of(
          "plain",
          "two words",
          " padded ",
          "-rf",
          "line\nbreak",
          "tab\t",
          "a,b;c=d",
          "quote\"'\\",
          "*?[x]",
          "$(Process)",
          "%2e%2e",
          "...",
          "señal 山",
          "m\uDCFCller",
          "m\uDCF6ller",
          "n".repeat(255));

  private RandomTree() {}

  static SortedMap<String, String> generate(
      RandomGenerator random, String prefix, int fileCount, int maxDepth) {
    SortedMap<String, String> tree = new TreeMap<>();
    while (tree.size() < fileCount) {
      StringBuilder path = new StringBuilder(prefix);
      for (int depth = random.nextInt(maxDepth + 1); depth > 0; depth--) {
        path.append(NAMES.get(random.nextInt(NAMES.size() - 1))).append(".d/");
      }
      tree.put(path + NAMES.get(random.nextInt(NAMES.size())), generateContent(random));
    }
    return tree;
  }

  static String generateContent(RandomGenerator random) {
    byte[] bytes = new byte[List.of(0, 1, 100, 5000).get(random.nextInt(4))];
    random.nextBytes(bytes);
    return new String(bytes, ISO_8859_1);
  }

  static void write(Path root, Map<String, String> tree) throws IOException {
    for (Map.Entry<String, String> file : tree.entrySet()) {
      Path path = root.resolve(FileNames.toPath(file.getKey()));
      Files.createDirectories(path.getParent());
      Files.writeString(path, file.getValue(), ISO_8859_1);
    }
  }

  static SortedMap<String, String> read(Path root) throws IOException {
    SortedMap<String, String> tree = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.filter(Files::isRegularFile).toList()) {
        tree.put(FileNames.toString(root.relativize(path)), Files.readString(path, ISO_8859_1));
      }
    }
    return tree;
  }
}
