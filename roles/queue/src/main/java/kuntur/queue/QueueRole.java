package kuntur.queue;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.autocluster.ResourceRequestTracker;
import kuntur.queue.dispatch.AttemptCommandSender;
import kuntur.queue.dispatch.AttemptLauncher;
import kuntur.queue.dispatch.AttemptManager;
import kuntur.queue.dispatch.AttemptRecovery;
import kuntur.queue.dispatch.AttemptRegistry;
import kuntur.queue.dispatch.ConcurrencyLimitUsage;
import kuntur.queue.dispatch.JobScheduler;
import kuntur.queue.dispatch.MachineReconciler;
import kuntur.queue.dispatch.QueueClaimManager;
import kuntur.queue.dispatch.ResultDelivery;
import kuntur.queue.dispatch.StreamWriters;
import kuntur.queue.files.AttemptFileAccessRegistry;
import kuntur.queue.files.ImpersonatingJobFileService;
import kuntur.queue.files.LocalJobFileService;
import kuntur.queue.files.OutputPublisher;
import kuntur.queue.files.PeekCoordinator;
import kuntur.queue.files.Spool;
import kuntur.queue.files.SpoolTransferService;
import kuntur.queue.jobs.CommitPublisher;
import kuntur.queue.jobs.EventLogTargets;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobRegistry;
import kuntur.queue.jobs.JobTable;
import kuntur.queue.jobs.PendingEvents;
import kuntur.queue.jobs.QueueEvent;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.outbox.UserFiles;
import kuntur.queue.settings.QueueSettings;
import kuntur.queue.store.QueueStore;
import org.jspecify.annotations.Nullable;

/** The queue role. It connects the components, and routes messages and events to them. */
public final class QueueRole {
  /** The external dependencies of a queue. Only {@code storeThread} commits. */
  public record QueueDependencies(
      EventLoop loop,
      MessageBus messageBus,
      QueueStore store,
      Executor storeThread,
      UserFiles files) {}

  private final QueueDependencies dependencies;
  private final DispatchingLoop loop;
  private final JobTable jobTable;
  private final JobCommitPipeline commits;
  private final ResourceRequestTracker resourceRequests;
  private final AttemptLauncher launcher;
  private final AttemptCommandSender commands;
  private final ResultDelivery delivery;
  private final AttemptManager attemptManager;
  private final MachineReconciler machines;
  private final AttemptRecovery recovery;
  private final QueueClaimManager claims;
  private final JobScheduler scheduler;
  private final JobReconciler reconciler;
  private final QueueStatistics statistics;
  private final Spool spool;
  private final AttemptFileAccessRegistry accessRegistry;
  private final JobFileService jobFiles;
  private final SpoolTransferService spoolTransfers;
  private final PeekCoordinator peeks;
  private final JobService service;
  private volatile QueueSettings settings;

  public QueueRole(QueueDependencies dependencies, QueueSettings initialSettings) {
    this.dependencies = dependencies;
    settings = initialSettings;
    Supplier<QueueSettings> currentSettings = () -> settings;
    MessageBus messageBus = dependencies.messageBus();
    PendingEvents events = new PendingEvents();
    loop = new DispatchingLoop(dependencies.loop(), events, this::routeEvent);
    accessRegistry = new AttemptFileAccessRegistry(dependencies.files());
    spool = new Spool(initialSettings.spool());
    statistics = new QueueStatistics(loop, messageBus, currentSettings);

    JobRegistry registry = new JobRegistry();
    jobTable = registry.getTable();
    CommitPublisher publisher = new CommitPublisher(loop, jobTable, this::handleVisibleAdChange);
    commits =
        new JobCommitPipeline(
            loop,
            dependencies.store(),
            dependencies.storeThread(),
            dependencies.files(),
            () -> new EventLogTargets(settings.logFormat()),
            registry,
            publisher,
            events);

    AttemptRegistry attempts = new AttemptRegistry(accessRegistry);
    StreamWriters streamWriters = new StreamWriters(commits);
    launcher =
        new AttemptLauncher(loop, messageBus, commits, attempts, streamWriters, currentSettings);
    commands = new AttemptCommandSender(messageBus, attempts, initialSettings.name());
    delivery =
        new ResultDelivery(
            loop, messageBus, commits, attempts, new OutputPublisher(loop, dependencies.files()));
    attemptManager =
        new AttemptManager(
            loop,
            messageBus,
            commits,
            events,
            attempts,
            commands,
            delivery,
            streamWriters,
            currentSettings);
    machines =
        new MachineReconciler(
            loop, messageBus, jobTable, events, attempts, launcher, commands, attemptManager);

    resourceRequests = new ResourceRequestTracker(loop, messageBus, currentSettings);
    ConcurrencyLimitUsage limits =
        new ConcurrencyLimitUsage(
            loop, messageBus, initialSettings.name(), resourceRequests::getLastMatchNumber);
    claims =
        new QueueClaimManager(
            loop, messageBus, events, resourceRequests, limits, launcher, currentSettings);
    scheduler =
        new JobScheduler(
            resourceRequests,
            claims,
            limits,
            attempts,
            launcher,
            delivery,
            machines,
            initialSettings.name());
    recovery =
        new AttemptRecovery(
            accessRegistry, attempts, launcher, delivery, machines, streamWriters, limits);

    JobActionHandler actions =
        new JobActionHandler(loop, commits, jobTable, attempts, commands, attemptManager);
    JobFactoryManager factories = new JobFactoryManager(loop, commits, registry, currentSettings);
    reconciler =
        new JobReconciler(
            loop, commits, events, attempts, scheduler, actions, factories, currentSettings);
    service =
        new JobService(
            loop,
            commits,
            registry,
            publisher.getFeed(),
            dependencies.store(),
            actions,
            statistics,
            currentSettings);
    spoolTransfers = new SpoolTransferService(loop, commits, jobTable, spool, dependencies.files());
    peeks = new PeekCoordinator(loop, messageBus, jobTable);
    jobFiles =
        new ImpersonatingJobFileService(
            new LocalJobFileService(
                accessRegistry,
                spool,
                peeks,
                () -> settings.transferLimits(),
                new ChirpUpdateHandler(loop, commits, attempts, currentSettings)),
            accessRegistry);
  }

  /** Recovers the state that the store holds. Must be the first call on the loop. */
  public void start(QueueStore.Contents contents) {
    loop.runAndDispatch(() -> {
      commits.recover(contents);
      recovery.recoverAttempts(settings, contents.epoch(), jobTable.listJobs(List.of()));
    });
  }

  /** Returns the service for client requests. Thread-safe. */
  public JobService getJobService() {
    return service;
  }

  public SpoolTransferService getSpoolTransferService() {
    return spoolTransfers;
  }

  public PeekCoordinator getPeekCoordinator() {
    return peeks;
  }

  /** Returns the service for the file requests of running jobs. Thread-safe. */
  public JobFileService getJobFileService() {
    return jobFiles;
  }

  /** Returns whether {@code attempt} is active on {@code machine}. Thread-safe. */
  public boolean isAttemptOnMachine(String attempt, String machine) {
    return accessRegistry.isAttemptOnMachine(attempt, machine);
  }

  public void handleMessage(QueueMessage message) {
    loop.runAndDispatch(() -> routeMessage(message));
  }

  private void routeMessage(QueueMessage message) {
    switch (message) {
      case QueueMessage.ManagerUp _ -> {
        resourceRequests.handleManagerConnected();
        claims.handleManagerConnected();
        statistics.advertiseAds();
      }
      case QueueMessage.SignificantAttributes significant ->
          resourceRequests.addSignificantAttributes(significant);
      case QueueMessage.Match match -> claims.handleMatch(match);
      case QueueMessage.NextPage(String submitter) -> resourceRequests.advancePage(submitter);
      case QueueMessage.StopReuse(String claim) -> claims.disableReuse(claim);
      case QueueMessage.MachineLost(String machine) -> {
        claims.removeClaims(machine);
        machines.handleMachineLost(machine);
      }
      case QueueMessage.AttemptResync report -> {
        claims.removeClaims(report.machine());
        machines.reconcileAttempts(report);
      }
      case QueueMessage.ClaimGranted grant -> claims.handleGrant(grant);
      case QueueMessage.ClaimEnded(String machine, String claim) ->
          claims.handleClaimEnded(machine, claim);
      case QueueMessage.AttemptUpdate update -> attemptManager.handleUpdate(update);
    }
  }

  private void routeEvent(QueueEvent event) {
    switch (event) {
      case QueueEvent.JobChanged(QueuedJob job) -> {
        commands.forwardAd(job);
        delivery.releaseUnneededSandboxes(job);
        reconciler.requestReview(job);
      }
      case QueueEvent.JobsAvailable(List<QueuedJob> jobs) -> reconciler.addToBacklog(jobs);
      case QueueEvent.ReviewRequested(QueuedJob job) -> reconciler.requestReview(job);
      case QueueEvent.ReviewDue _ -> reconciler.reviewNextJob();
      case QueueEvent.NodeEnded ended -> scheduler.handleNodeEnded(ended);
      case QueueEvent.MachineReconciled reconciled -> scheduler.handleMachineReconciled(reconciled);
    }
  }

  public void reconfigure(QueueSettings newSettings) {
    boolean hasNewPolicy = !newSettings.policy().equals(settings.policy());
    settings = newSettings;
    statistics.advertiseAds();
    if (hasNewPolicy) {
      reconciler.addToBacklog(jobTable.listJobs(List.of()));
    }
  }

  /** Adds a cron script's attributes to the queue's ad, replacing its previous ones. */
  public void putCronAd(String script, ClassAd values) {
    statistics.putCronAd(script, values);
  }

  public void removeCronAds(Predicate<String> scripts) {
    statistics.removeCronAds(scripts);
  }

  /** Reschedules the jobs that could not start during a database outage. */
  public void handleStoreRecovered() {
    reconciler.addToBacklog(jobTable.listJobs(List.of()));
  }

  /** Prevents further job starts. Results are still accepted. */
  public void stopStartingJobs() {
    launcher.shutDown();
  }

  /** Completes when all updates recorded so far are durable. */
  public CompletableFuture<Void> flush() {
    return commits.flush();
  }

  private void handleVisibleAdChange(@Nullable ClassAd before, @Nullable ClassAd after) {
    statistics.handleVisibleAdChange(before, after);
    if (before != null && after == null && Spool.isUsedBy(before)) {
      dependencies
          .files()
          .getOwnerExecutor(before.getString(JobAttributes.OWNER, ""))
          .execute(() -> deleteSpool(JobId.of(before)));
    }
  }

  private void deleteSpool(JobId job) {
    try {
      dependencies.files().awaitLeadership();
      spool.deleteJobDirectory(job);
    } catch (IOException e) {
      System.getLogger("queue").log(System.Logger.Level.WARNING, "cannot delete " + e.getMessage());
    }
  }
}
