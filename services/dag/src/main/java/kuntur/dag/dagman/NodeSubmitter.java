package kuntur.dag.dagman;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import kuntur.cedar.QueueClient;
import kuntur.cedar.Submitter;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Config;
import kuntur.config.Diagnostic;
import kuntur.config.DiagnosticException;
import kuntur.config.MacroException;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.WorkflowEffects;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.launch.DagOptions;
import kuntur.dag.launch.DagSubmitPreparer;
import kuntur.dag.launch.NodeSubmitDescription;
import kuntur.dag.launch.RescueFileSet;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeState;
import kuntur.dag.report.BufferedLineWriter;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobId;
import kuntur.pool.Refusal;
import kuntur.submit.JobSink;
import kuntur.submit.Submission;

/** Submits nodes' jobs to the queue, batching many nodes into one transaction. */
final class NodeSubmitter {
  private final QueueClient queue;
  private final DagOptions options;
  private final Config config;
  private final Map<String, String> env;
  private final Path nodeLog;
  private final boolean isRecovering;
  private final List<String> presets = new ArrayList<>();
  private final List<String> overrides = new ArrayList<>();

  NodeSubmitter(DagManContext context, ClassAd dagManAd, Path nodeLog, boolean isRecovering) {
    queue = context.queue();
    options = context.files().options();
    config = context.config();
    env = context.env();
    this.nodeLog = nodeLog;
    this.isRecovering = isRecovering;
    inheritAttributes(dagManAd);
    int dagManClusterId = JobId.of(dagManAd).cluster();
    presets.add("DAGManJobId = " + (dagManClusterId > 0 ? dagManClusterId : ""));
    if (dagManClusterId > 0) {
      overrides.add("My.DAGManJobId = " + dagManClusterId);
    }
    if (config.getBoolean("DAGMAN_SUPPRESS_JOB_LOGS")) {
      overrides.add("log =");
    }
    if (options.resolveFlagPair(
        DagOptions.Option.SUPPRESS_NOTIFICATION,
        DagOptions.Option.DONT_SUPPRESS_NOTIFICATION,
        false)) {
      overrides.add("notification = never");
    }
  }

  private void inheritAttributes(ClassAd dagManAd) {
    BiConsumer<String, String> inheritAsCommand =
        (name, attribute) -> {
          if (!dagManAd.getString(attribute, "").isBlank()) {
            presets.add(
                name + " = " + DagSubmitPreparer.escapeMacros(dagManAd.getString(attribute, "")));
          }
        };
    inheritAsCommand.accept("batch_name", JobAttributes.JOB_BATCH_NAME);
    inheritAsCommand.accept("batch_id", JobAttributes.JOB_BATCH_ID);
    inheritAsCommand.accept("accounting_group", JobAttributes.ACCT_GROUP);
    if (dagManAd.has(JobAttributes.ACCT_GROUP)) {
      inheritAsCommand.accept("accounting_group_user", JobAttributes.ACCT_GROUP_USER);
    }
    String prefix = config.getString("DAGMAN_INHERIT_ATTRS_PREFIX").orElse("");
    for (String name : config.getList("DAGMAN_INHERIT_ATTRS")) {
      // In the DAGMan of a SUBDAG, the attribute already has the prefix.
      Expr value =
          dagManAd.lookup(dagManAd.has(JobAttributes.DAGMAN_JOB_ID) ? prefix + name : name);
      if (value != null) {
        presets.add(
            "My." + prefix + name + " = " + DagSubmitPreparer.escapeMacros(value.toString()));
      }
    }
  }

  List<WorkflowEffects.SubmitResult> submitNodes(
      List<NodeExecution> nodes, WorkflowStateMachine workflow) throws IOException {
    List<WorkflowEffects.SubmitResult> outcomes = new ArrayList<>();
    try (Submitter submitter = queue.submit()) {
      for (NodeExecution node : nodes) {
        outcomes.add(submitNode(node, workflow, submitter));
      }
      if (outcomes.stream().anyMatch(WorkflowEffects.Queued.class::isInstance)) {
        submitter.commit();
      }
      return List.copyOf(outcomes);
    } catch (Refusal e) {
      if (e.code() == ErrorCode.DATABASE_UNAVAILABLE) {
        // The nodes did not cause the outage, and the transaction may have been committed.
        throw new IOException(e.getMessage(), e);
      } else if (nodes.size() == 1) {
        return List.of(new WorkflowEffects.Rejected(String.valueOf(e.getMessage()), true));
      }
    }
    // The queue rejected the whole batch, possibly because of one node, so submit each separately.
    outcomes.clear();
    for (NodeExecution node : nodes) {
      outcomes.addAll(submitNodes(List.of(node), workflow));
    }
    return List.copyOf(outcomes);
  }

  private WorkflowEffects.SubmitResult submitNode(
      NodeExecution node, WorkflowStateMachine workflow, Submitter submitter) throws IOException {
    NodeSubmitDescription description =
        new NodeSubmitDescription(node.getDefinition(), config, env);
    BufferingJobSink bufferedJobs = new BufferingJobSink(submitter.newCluster());
    try {
      Submission submission = readSubmission(node, description);
      submission
          .prependLine("DAG_STATUS = " + workflow.getStatus().code)
          .prependLine("My.DAG_Status = " + workflow.getStatus().code);
      submission.prependLine(
          "FAILED_COUNT = " + workflow.getStateCounts().countNodes(NodeState.ERROR));
      presets.forEach(submission::prependLine);
      overrides.forEach(submission::appendLine);
      if (getEffectivePriority(node) != 0) {
        submission.prependLine("priority = " + getEffectivePriority(node));
      }
      if (node.getRetryCount() > 0) {
        submission.prependLine("My.DAGManNodeRetry = " + node.getRetryCount());
      }
      if (node.getDefinition().getType() == DagNodeDefinition.NodeType.SERVICE) {
        submission.appendLine("My.DAGLifetimeJob = true");
      }
      description.addNodeMacros(submission, node.getRetryCount(), nodeLog).sendTo(bufferedJobs);
    } catch (DiagnosticException e) {
      Diagnostic firstDiagnostic = description.relocateDiagnostic(e.getDiagnostics().getFirst());
      return new WorkflowEffects.Rejected(
          new Diagnostic(
                  firstDiagnostic.file(),
                  firstDiagnostic.line(),
                  0,
                  "",
                  firstDiagnostic.cause(),
                  firstDiagnostic.fix())
              .toString(),
          false);
    } catch (IOException e) {
      return new WorkflowEffects.Rejected(BufferedLineWriter.describeError(e), false);
    } catch (Refusal | MacroException | InvalidPathException e) {
      return new WorkflowEffects.Rejected(String.valueOf(e.getMessage()), false);
    }
    return bufferedJobs.sendTo(submitter);
  }

  private int getEffectivePriority(NodeExecution node) {
    return node.getDefinition().getPriority() + options.getInt(DagOptions.Option.PRIORITY, 0);
  }

  private Submission readSubmission(NodeExecution execution, NodeSubmitDescription description)
      throws IOException {
    DagNodeDefinition node = execution.getDefinition();
    if (node.getType() != DagNodeDefinition.NodeType.SUBDAG) {
      return description.readSubmission();
    }
    DagFiles subdagFiles =
        new DagFiles(
            node.getDirectory(),
            options.forSubdag(
                node.getDescriptionSource().file(),
                getEffectivePriority(execution),
                execution.getCluster() == 0 && !isRecovering));
    new RescueFileSet(subdagFiles, config).unsetRescueFromIfMissing();
    return description.readSubmission(
        config.getBoolean("DAGMAN_GENERATE_SUBDAG_SUBMITS")
            ? new DagSubmitPreparer(subdagFiles, env).prepareSubmitFile()
            : subdagFiles.getFileName(DagFiles.SUBMIT_SUFFIX));
  }

  /**
   * Buffers a node's jobs until expansion succeeds, so that an error in one node does not abort the
   * transaction of the others.
   */
  private static final class BufferingJobSink implements JobSink {
    private final int cluster;
    private final List<ClassAd> jobs = new ArrayList<>(1);
    private ClassAd clusterAd = ClassAd.EMPTY;

    BufferingJobSink(int cluster) {
      this.cluster = cluster;
    }

    @Override
    public int newCluster() {
      return cluster;
    }

    @Override
    public void cluster(int clusterId, ClassAd ad) {
      clusterAd = ad;
    }

    @Override
    public void job(int clusterId, int procId, ClassAd job) {
      jobs.add(job);
    }

    @Override
    public void commit() {}

    WorkflowEffects.SubmitResult sendTo(Submitter submitter) throws IOException {
      if (jobs.isEmpty()) {
        return new WorkflowEffects.Rejected("its description queues no job", false);
      }
      submitter.sendClusterAd(clusterAd);
      for (ClassAd job : jobs) {
        submitter.sendJobAd(job);
      }
      String tagAttribute =
          clusterAd.getString(JobAttributes.JOB_TAG_NAME, "pegasus_site").replaceFirst("^\\+", "");
      return new WorkflowEffects.Queued(
          cluster, jobs.size(), clusterAd.getString(tagAttribute, ""));
    }
  }
}
