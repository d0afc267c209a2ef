package kuntur.queue.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.jdbc.SqliteDatabase;
import kuntur.os.DirectoryTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryFileStoreTest {
  @TempDir Path directory;

  private QueueStore openStore(long maxBytes, boolean isShared) throws IOException {
    QueueStore store =
        new HistoryFileStore(
            new SqlQueueStore(new SqliteDatabase(directory.resolve("queue.db")), Long.MAX_VALUE),
            new HistoryFileStore.Settings(
                directory.resolve("history"), maxBytes, 1, isShared, false));
    store.open();
    return store;
  }

  private static void commitEndedJob(QueueStore store, int id) throws IOException {
    ClassAd cluster =
        ClassAd.builder()
            .set("ClusterId", id)
            .set("Owner", "ann")
            .set("Cmd", "/données/名前")
            .set("Environment", "A=secret")
            .build();
    ClassAd job = ClassAd.builder().parent(cluster).set("ProcId", 0).build();
    store.commit(
        new WriteBatch(
            id + 1,
            Map.of(id, cluster),
            Map.of(),
            List.of(new HistoryRecord(job, true, true)),
            List.of(),
            List.of(),
            Map.of()));
  }

  @Test
  void truncatedFileIsRepairedFromTheStore() throws IOException {
    try (QueueStore store = openStore(1 << 20, false)) {
      for (int id = 1; id <= 3; id++) {
        commitEndedJob(store, id);
      }
    }
    String completeText = Files.readString(directory.resolve("history"));
    Files.writeString(
        directory.resolve("history"), completeText.substring(0, completeText.length() / 2));
    openStore(1 << 20, false).close();
    assertThat(Files.readAllLines(directory.resolve("history")))
        .containsExactlyInAnyOrderElementsOf(completeText.lines().toList());
  }

  @Test
  void sharedFileIsRotatedAndOmitsPrivateAttributes() throws IOException {
    try (QueueStore store = openStore(1, true)) {
      for (int id = 1; id <= 4; id++) {
        commitEndedJob(store, id);
      }
    }
    List<Path> files =
        DirectoryTrees.listEntries(directory).stream()
            .filter(file -> file.getFileName().toString().startsWith("history"))
            .toList();
    assertThat(files).hasSize(2);
    assertThat(files.getFirst())
        .content()
        .contains("ClusterId = 4 ProcId = 0")
        .doesNotContain("secret");
    assertThat(files.getLast()).content().contains("ClusterId = 3 ProcId = 0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"history", "history.20200102T000000"})
  void htcondorsFilesAreNeverChanged(String newestName) throws IOException {
    String foreign = "ClusterId = 1\n*** Offset = 0 ClusterId = 1 ProcId = 0 Owner = \"x\"\nTorn";
    List<Path> foreignFiles =
        List.of(directory.resolve(newestName), directory.resolve("history.20200101T000000"));
    for (Path file : foreignFiles) {
      Files.writeString(file, foreign);
    }
    for (int id = 1; id <= 6; id += 2) {
      try (QueueStore store = openStore(1, false)) {
        commitEndedJob(store, id);
        commitEndedJob(store, id + 1);
      }
    }
    assertThat(foreignFiles).allSatisfy(file -> assertThat(file).hasContent(foreign));
    List<Path> ownFiles =
        DirectoryTrees.listEntries(directory).stream()
            .filter(file ->
                file.getFileName().toString().startsWith("history") && !foreignFiles.contains(file))
            .toList();
    assertThat(ownFiles)
        .hasSize(2)
        .anySatisfy(file -> assertThat(file).content().contains("ClusterId = 5 ProcId"))
        .anySatisfy(file -> assertThat(file).content().contains("ClusterId = 6 ProcId"));
  }

  @Test
  void offsetsCountBytes() throws IOException {
    try (QueueStore store = openStore(1 << 20, false)) {
      commitEndedJob(store, 1);
      commitEndedJob(store, 2);
    }
    String bytes = Files.readString(directory.resolve("history"), ISO_8859_1);
    int secondOffset = bytes.indexOf('\n', bytes.indexOf("*** Offset = 0 ")) + 1;
    assertThat(bytes).contains("*** Offset = " + secondOffset + " ClusterId = 2 ");
  }
}
