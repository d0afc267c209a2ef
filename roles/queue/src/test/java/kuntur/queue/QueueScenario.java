package kuntur.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.config.Config;
import kuntur.pool.CallerIdentity;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.NewCluster;
import kuntur.pool.Selector;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.fakes.FakeLoop;
import kuntur.queue.fakes.FakeStore;
import kuntur.queue.fakes.FakeThread;
import kuntur.queue.fakes.FakeUserFiles;
import kuntur.queue.settings.QueueSettings;

/**
 * A queue on a fake clock, for which the test plays the manager and the machine "m". Each step
 * returns every message that it causes, except the periodic reports: {@link #getRequestedJobCount}
 * has the latest demand, and the queue's own ads are dropped.
 */
final class QueueScenario {
  static final ClassAd SLOT = ClassAd.parse("[Name = \"slot1@m\"; Requirements = true]");
  static final AttemptResult SUCCESS =
      AttemptResult.of(
          ClassAd.parse("[ExitBySignal = false; ExitCode = 0]"), Optional.empty(), "", "");

  private static final CallerIdentity OWNER = new CallerIdentity("ann", false);
  private static final QueueSettings SETTINGS =
      QueueSettings.from(Config.of("FULL_HOSTNAME = host\nSCHEDD_NAME = queue\n"), "<queue>");

  /** Longer than the delay of any report to the manager. */
  private static final Duration STEP_DURATION = Duration.ofMillis(100);

  final FakeLoop loop = new FakeLoop();
  final FakeThread storeThread = new FakeThread(loop);
  final FakeUserFiles files = new FakeUserFiles(loop);
  final FakeStore store;
  private final QueueRole role;
  private final List<String> messages = new ArrayList<>();
  private ManagerMessage.Demand demand;
  private long matchCount;

  QueueScenario() {
    this(new FakeStore());
  }

  /** Starts a queue with what {@code store} holds, as after a crash. */
  QueueScenario(FakeStore store) {
    this.store = store;
    role =
        new QueueRole(
            new QueueRole.QueueDependencies(
                loop, new RecordingMessageBus(), store, storeThread, files),
            SETTINGS);
    role.start(store.open());
  }

  static String getLocalMachine() {
    return MessageBus.getLocalMachineName(SETTINGS.name());
  }

  static String toAttemptId(String number) {
    return number + "#" + SETTINGS.name();
  }

  List<String> advanceClock(Duration duration) {
    loop.advanceClock(duration);
    List<String> sentMessages = List.copyOf(messages);
    messages.clear();
    return sentMessages;
  }

  List<String> finishStep() {
    return advanceClock(STEP_DURATION);
  }

  List<String> send(QueueMessage message) {
    role.handleMessage(message);
    return finishStep();
  }

  List<String> submitJobs(int count, String attributes) {
    ClassAd cluster =
        ClassAd.parse("[JobUniverse = 5; JobStatus = 1; Requirements = true; Iwd = \"/iwd\"]")
            .toBuilder()
            .setAll(ClassAd.parse("[" + attributes + "]"))
            .build();
    List<ClassAd> jobs = Collections.nCopies(count, ClassAd.builder().parent(cluster).build());
    NewCluster submitted = new NewCluster(role.getJobService().allocateClusterId(), cluster, jobs);
    return awaitReply(role.getJobService().submitClusters(OWNER, List.of(submitted)));
  }

  List<String> applyAction(JobAction action, JobId... ids) {
    return awaitReply(
        role.getJobService().applyAction(OWNER, action, Selector.of(List.of(ids)), "", 0));
  }

  List<String> editJob(JobId id, String name, String value) {
    JobAttributeEditor.Edit edit =
        new JobAttributeEditor.Edit(Selector.of(List.of(id)), name, Optional.of(Expr.parse(value)));
    return awaitReply(role.getJobService().editJobs(OWNER, List.of(edit)));
  }

  /** Matches a node of the first job in the latest demand, or of none if that is empty. */
  List<String> sendMatch(String claim, int node, String... victims) {
    long autocluster =
        demand.requests().isEmpty() ? 0 : demand.requests().getFirst().autoclusterId();
    return send(
        new QueueMessage.Match(
            ++matchCount,
            claim,
            demand.submitter(),
            autocluster,
            "m",
            "slot1",
            List.of(victims),
            node,
            Map.of(),
            false));
  }

  List<String> sendGrant(String claim) {
    return send(new QueueMessage.ClaimGranted("m", claim, SLOT));
  }

  /** Submits jobs as cluster 1, and starts job 1.0 as attempt 1.1 on claim c1. */
  void startFirstJob(int count, String attributes) {
    assertThat(submitJobs(count, attributes)).isEmpty();
    assertThat(sendMatch("c1", 0)).containsExactly("Claim c1 for 1.0");
    assertThat(sendGrant("c1")).containsExactly("Activate 1.1 for 1.0");
  }

  /** Reports that an attempt has ended, and that its claim is reusable. */
  List<String> sendResult(String attempt, AttemptResult result) {
    return send(new QueueMessage.Ended("m", toAttemptId(attempt), result, Optional.of(SLOT)));
  }

  /** Reconnects {@code machine}, which reports one attempt of job 1.0. */
  List<String> reportAttempt(String machine, String attempt, String claim) {
    JobId id = new JobId(1, 0);
    String globalJobId = store.jobs.get(id).getString("GlobalJobId", "");
    return send(
        new QueueMessage.AttemptResync(
            machine,
            List.of(
                new QueueMessage.ReportedAttempt(
                    claim, toAttemptId(attempt), id, globalJobId, SLOT))));
  }

  void stageOutput(String attempt) throws IOException {
    role.getJobFileService()
        .storeFiles(
            toAttemptId(attempt),
            JobFileService.TransferPurpose.OUTPUT,
            sink ->
                sink.acceptFile(
                    "out", 0644, 0, Channels.newChannel(InputStream.nullInputStream())));
  }

  /** Returns the number of jobs without a match in the latest demand. */
  int getRequestedJobCount() {
    return demand == null
        ? 0
        : demand.requests().stream().mapToInt(ManagerMessage.Request::count).sum();
  }

  /** Returns the committed status of each job in the queue. */
  List<JobStatus> listStatuses() {
    return store.jobs.values().stream().map(JobStatus::of).toList();
  }

  private List<String> awaitReply(CompletableFuture<?> reply) {
    List<String> sentMessages = finishStep();
    assertThat(reply).isCompleted();
    return sentMessages;
  }

  private final class RecordingMessageBus implements MessageBus {
    @Override
    public void sendToManager(ManagerMessage message) {
      switch (message) {
        case ManagerMessage.Demand latest -> demand = latest;
        case ManagerMessage.Advertise _ -> {}
        case ManagerMessage.Declined(String claim) -> messages.add("Declined " + claim);
        case ManagerMessage.AttemptReport report -> messages.add("Report " + report.outcome());
        case ManagerMessage.LimitsInUse limits -> messages.add("Limits " + limits.weights());
        default -> throw new AssertionError(message);
      }
    }

    @Override
    public void sendToQueue(String queue, QueueMessage message) {
      throw new AssertionError(message);
    }

    @Override
    public void sendToMachine(String machine, ExecuteMessage message) {
      String text =
          switch (message) {
            case ExecuteMessage.Claim claim ->
                "Claim " + claim.claim() + " for " + JobId.of(claim.job());
            case ExecuteMessage.Release release -> "Release " + release.claim();
            case ExecuteMessage.Activate start ->
                "Activate " + start.attempt() + " for " + JobId.of(start.job());
            case ExecuteMessage.JobChanged update ->
                "JobChanged " + update.attempt() + " " + JobStatus.of(update.job());
            case ExecuteMessage.Stop stop ->
                "Stop " + stop.attempt() + (stop.graceful() ? " graceful" : " fast");
            case ExecuteMessage.Redeliver request -> "Redeliver " + request.attempt();
            case ExecuteMessage.Retain request -> "Retain " + request.attempt();
            case ExecuteMessage.ResultAcknowledged acknowledgement ->
                "ResultAcknowledged " + acknowledgement.attempt();
            default -> throw new AssertionError(message);
          };
      messages.add(text.replace(toAttemptId(""), ""));
    }
  }
}
