package kuntur.execute.cron;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;
import kuntur.os.NativeFileDescriptor;
import kuntur.os.PipeTailBuffer;
import kuntur.os.PosixSignals;
import kuntur.os.ProcessExit;
import kuntur.os.ProcessFamily;
import kuntur.os.ProcessManager;
import kuntur.os.SpawnRequest;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import org.jspecify.annotations.Nullable;

/**
 * Runs one script on its schedule. Confined to the event loop, except for a thread that monitors
 * each run.
 */
final class CronJob {
  private static final System.Logger LOG = System.getLogger("cron");
  private static final int ERROR_TAIL_BYTES = 300;
  private static final int MAX_AD_COUNT = 1_000;
  private static final Duration MIN_RESTART_DELAY = Duration.ofSeconds(1);

  private final EventLoop loop;
  private final CronJobSettings settings;
  private final String poolTag;
  private final CronJobManager.CronAdPublisher adPublisher;
  private final CoalescingTimer nextRunTimer;
  private final CoalescingTimer timeoutTimer;
  private final Set<String> adNames = new HashSet<>();
  private @Nullable CompletableFuture<String> currentRun;
  private @Nullable ProcessFamily family;
  private boolean isOverdue;
  private boolean isStopped;
  private volatile boolean hasTimedOut;
  private String lastErrorMessages = "";

  CronJob(
      EventLoop loop,
      CronJobSettings settings,
      String poolTag,
      CronJobManager.CronAdPublisher adPublisher) {
    this.loop = loop;
    this.settings = settings;
    this.poolTag = poolTag;
    this.adPublisher = adPublisher;
    nextRunTimer = new CoalescingTimer(loop, this::runOnSchedule);
    timeoutTimer = new CoalescingTimer(loop, this::handleTimeout);
    if (settings.mode() != CronJobSettings.Mode.ONDEMAND) {
      nextRunTimer.scheduleNow();
    }
  }

  CronJobSettings getSettings() {
    return settings;
  }

  /**
   * Starts a run unless one is in progress. The future completes with the error messages, or an
   * empty string.
   */
  CompletableFuture<String> startRun() {
    if (currentRun == null) {
      currentRun = new CompletableFuture<>();
      hasTimedOut = false;
      settings.timeout().ifPresent(timeoutTimer::scheduleWithin);
      Thread.ofPlatform().name("cron-" + settings.name()).daemon().start(this::monitorRun);
    }
    return currentRun;
  }

  void handleReconfig() {
    if (settings.rerunsOnReconfig()) {
      nextRunTimer.scheduleNow();
    }
    if (settings.signalsOnReconfig() && family != null) {
      family.sendSignal(PosixSignals.HUP);
    }
  }

  void stop() {
    isStopped = true;
    nextRunTimer.cancel();
    if (family != null) {
      family.kill();
    }
  }

  private void runOnSchedule() {
    isOverdue = currentRun != null;
    var _ = startRun();
    if (settings.mode() == CronJobSettings.Mode.PERIODIC) {
      nextRunTimer.scheduleWithin(settings.period());
    }
  }

  private void handleTimeout() {
    hasTimedOut = true;
    if (family != null) {
      family.kill();
    }
  }

  private void monitorRun() {
    List<String> errorMessages = new ArrayList<>();
    CronOutputParser outputParser =
        new CronOutputParser(
            settings.prefix(),
            (name, ad) -> loop.execute(() -> publishAd(name, ad)),
            errorMessages::add);
    try (PipeTailBuffer stderrTail =
        ProcessManager.getInstance().createTailBuffer(ERROR_TAIL_BYTES)) {
      ProcessExit exit = runProcess(outputParser, stderrTail);
      if (hasTimedOut) {
        errorMessages.add(
            "it was killed after "
                + settings.timeout().orElseThrow().toSeconds()
                + " seconds; its last values are kept");
      } else if (!exit.isSuccess()) {
        errorMessages.add(
            ("it " + exit.describe() + ". " + stderrTail.readText().replace('\n', ' ')).strip());
      }
      if (!exit.isSignaled()) {
        outputParser.finish();
      }
    } catch (IOException e) {
      errorMessages.add("it cannot be run: " + e.getMessage());
    }
    loop.execute(() -> handleEnded(String.join("; ", errorMessages)));
  }

  private ProcessExit runProcess(CronOutputParser outputParser, PipeTailBuffer stderrTail)
      throws IOException {
    List<String> arguments = new ArrayList<>(settings.arguments());
    arguments.addFirst(settings.program().toString());
    CompletableFuture<ProcessExit> exit = new CompletableFuture<>();
    NativeFileDescriptor.Pipe pipe = NativeFileDescriptor.createPipe();
    try (NativeFileDescriptor reader = pipe.reader()) {
      try (NativeFileDescriptor out = pipe.writer();
          NativeFileDescriptor err = stderrTail.getWriter();
          NativeFileDescriptor in =
              NativeFileDescriptor.openForReading(Path.of(FileTransferSpec.NULL_DEVICE))) {
        SpawnRequest spawnRequest =
            new SpawnRequest(
                settings.program(),
                arguments,
                settings.environment(),
                settings.workingDirectory(),
                in,
                out,
                err);
        ProcessFamily startedFamily =
            ProcessManager.getInstance().startProcess(spawnRequest, poolTag, exit::complete);
        loop.execute(() -> handleStarted(startedFamily));
      }
      outputParser.parseStream(new BufferedInputStream(reader.newInputStream()));
    }
    return exit.join();
  }

  private void handleStarted(ProcessFamily startedFamily) {
    family = startedFamily;
    if (isStopped || hasTimedOut) {
      startedFamily.kill();
    }
  }

  private void publishAd(String name, ClassAd ad) {
    if (!isStopped && (adNames.size() < MAX_AD_COUNT || adNames.contains(name))) {
      adNames.add(name);
      adPublisher.publishAd(settings, name, ad);
    }
  }

  private void handleEnded(String errorMessages) {
    // A script that fails each second would otherwise fill the log.
    if (!errorMessages.isEmpty() && !errorMessages.equals(lastErrorMessages) && !isStopped) {
      LOG.log(System.Logger.Level.WARNING, "script " + settings.name() + ": " + errorMessages);
    }
    lastErrorMessages = errorMessages;
    family = null;
    timeoutTimer.cancel();
    requireNonNull(currentRun).complete(errorMessages);
    currentRun = null;
    if (!isStopped && settings.mode() == CronJobSettings.Mode.WAITFOREXIT) {
      nextRunTimer.scheduleWithin(Collections.max(List.of(settings.period(), MIN_RESTART_DELAY)));
    } else if (!isStopped && isOverdue) {
      nextRunTimer.scheduleNow();
    }
  }
}
