package kuntur.pool.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class LogReaderTest {
  private static final Instant TIME = Instant.parse("2026-03-04T05:06:07.089Z");
  private static final LogFormat TEXT = LogFormat.from(List.of("UTC", "SUB_SECOND"));
  private static final String RUN =
      "RunRemoteUsage = \"Usr 0 00:00:01, Sys 0 00:00:00\"; RunLocalUsage = \"Usr 0 00:00:00, Sys 0 00:00:00\"; SentBytes = 5; ReceivedBytes = 6;";
  private static final String TOTAL =
      RUN.replace("Run", "Total").replace("Sent", "TotalSent").replace("Received", "TotalReceived");
  private static final List<JobEvent> EVENTS =
      List.of(
          new JobEvent(
              EventType.CLUSTER_SUBMIT,
              new JobId(1234, -1),
              TIME,
              ClassAd.parse("[SubmitHost = \"<h:1>\"]")),
          createEvent(
              EventType.SUBMIT,
              "SubmitHost = \"<h:1?a=b&c>\"; LogNotes = \"DAG Node: é\"; UserNotes = \"}\""),
          createEvent(
              EventType.EXECUTE,
              "ExecuteHost = \"<h:2>\"; SlotName = \"slot1@h\"; ExecuteProps = [Cpus = 1; Dir = \"/x\"]"),
          createEvent(EventType.IMAGE_SIZE, "Size = 9; MemoryUsage = 1; ResidentSetSize = 800"),
          createEvent(EventType.SUSPENDED, "NumberOfPIDs = 2"),
          createEvent(EventType.UNSUSPENDED, ""),
          createEvent(
              EventType.EVICTED, RUN + "ReasonCode = 1; ReasonSubCode = 2; Reason = \"why\""),
          createEvent(
              EventType.EVICTED,
              RUN
                  + "TerminatedAndRequeued = true; TerminatedNormally = true; ReturnValue = 1; Reason = \"again\""),
          createEvent(
              EventType.HELD,
              "HoldReason = \"a < b ...\"; HoldReasonCode = 1; HoldReasonSubCode = -5"),
          createEvent(EventType.RELEASED, "Reason = \"</c>\""),
          createEvent(EventType.GENERIC, "Info = \"hello: there\""),
          createEvent(
              EventType.TERMINATED,
              RUN
                  + TOTAL
                  + "TerminatedNormally = true; ReturnValue = 3; RequestCpus = 1; Cpus = 2; RequestDisk = 12345678901; Disk = 7; DiskUsage = 0.25"),
          createEvent(
              EventType.TERMINATED,
              RUN + TOTAL + "TerminatedNormally = false; TerminatedBySignal = 9"),
          createEvent(EventType.ABORTED, "Reason = \"via condor_rm\""),
          new JobEvent(
              EventType.CLUSTER_REMOVE,
              new JobId(1234, -1),
              TIME,
              ClassAd.parse("[NextProcId = 4; NextRow = 2; Completion = 2]")));

  private final Path file;

  LogReaderTest(@TempDir Path directory) throws IOException {
    file = Files.createFile(directory.resolve("log"));
  }

  private static JobEvent createEvent(EventType type, String details) {
    return new JobEvent(type, new JobId(1234, 5), TIME, ClassAd.parse("[" + details + "]"));
  }

  private void append(String text) throws IOException {
    Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TEXT", "XML", "JSON"})
  void returnsEachEventOnlyAfterItsLastByte(String syntax) throws IOException {
    LogFormat format = LogFormat.from(List.of(syntax, "SUB_SECOND"));
    try (LogReader reader = new LogReader(file);
        OutputStream out = Files.newOutputStream(file)) {
      for (JobEvent event : EVENTS) {
        for (byte octet : format.formatEvent(event).getBytes(UTF_8)) {
          assertThat(reader.poll()).isNull();
          out.write(octet);
        }
        assertThat(reader.poll()).isEqualTo(event);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"TEXT", "XML", "JSON"})
  void skipsTerminationEventTornAtAnyByte(String syntax) throws IOException {
    LogFormat format = LogFormat.from(List.of(syntax, "UTC", "SUB_SECOND"));
    String torn = format.formatEvent(EVENTS.get(11));
    try (LogReader reader = new LogReader(file)) {
      for (int tornLength = 0; tornLength < torn.strip().length(); tornLength++) {
        append(
            torn.substring(0, tornLength)
                + format.formatEvent(EVENTS.get(8))
                + format.formatEvent(EVENTS.get(9)));
        List<JobEvent> readEvents = new ArrayList<>();
        for (JobEvent event = reader.poll(); event != null; event = reader.poll()) {
          readEvents.add(event);
        }
        // An entry that starts in the middle of a torn line is lost with it.
        boolean atLineEnd = tornLength == 0 || torn.charAt(tornLength - 1) == '\n';
        assertThat(readEvents)
            .as("after %s", torn.substring(0, tornLength))
            .isSubsetOf(EVENTS.subList(8, 10))
            .containsAll(EVENTS.subList(atLineEnd ? 8 : 9, 10));
      }
    }
  }

  @Test
  void skipsUnknownEventsAndParsesDatesWithoutYear() throws IOException {
    append(
        "040 (001.000.000) 01/02 03:04:05 Started transferring input files\n...\n011 (001.000.000) 01/02 03:04:05 Job was unsuspended.\n...\n");
    try (LogReader reader = new LogReader(file)) {
      JobEvent event = requireNonNull(reader.poll());
      assertThat(event.type()).isEqualTo(EventType.UNSUSPENDED);
      assertThat(LocalDateTime.ofInstant(event.time(), ZoneId.systemDefault()).toString())
          .endsWith("-01-02T03:04:05");
    }
  }

  @Test
  void finishesRotatedLogAndRereadsTruncatedLog() throws IOException {
    try (LogReader reader = new LogReader(file)) {
      append(TEXT.formatEvent(EVENTS.get(1)));
      Files.move(file, file.resolveSibling("log.old"));
      append(TEXT.formatEvent(EVENTS.get(2)));
      assertThat(reader.poll()).isEqualTo(EVENTS.get(1));
      assertThat(reader.poll()).isEqualTo(EVENTS.get(2));
      Files.writeString(file, TEXT.formatEvent(EVENTS.get(5)));
      assertThat(reader.poll()).isEqualTo(EVENTS.get(5));
    }
  }

  @Test
  void waitsForAnEvent() throws Exception {
    try (LogReader reader = new LogReader(file);
        ExecutorService thread = Executors.newSingleThreadExecutor()) {
      assertThat(reader.next(Duration.ofMillis(5))).isNull();
      Future<JobEvent> next =
          thread.submit(() -> requireNonNull(reader.next(Duration.ofMinutes(1))));
      append(TEXT.formatEvent(EVENTS.get(1)));
      assertThat(next.get()).isEqualTo(EVENTS.get(1));
    }
  }
}
