package kuntur.cli;

import java.util.Locale;
import kuntur.cedar.RoleControlRequest;
import kuntur.cli.admin.AdvertiseCommand;
import kuntur.cli.admin.CronCommand;
import kuntur.cli.admin.DrainCommand;
import kuntur.cli.admin.GpuDiscoveryCommand;
import kuntur.cli.admin.ReconfigCommand;
import kuntur.cli.admin.RescheduleCommand;
import kuntur.cli.admin.RoleControlCommand;
import kuntur.cli.admin.UpdateMachineAdCommand;
import kuntur.cli.admin.UserPrioCommand;
import kuntur.cli.admin.VacateCommand;
import kuntur.cli.analysis.WhyCommand;
import kuntur.cli.chirp.ChirpCommand;
import kuntur.cli.classad.ClassAdEvalCommand;
import kuntur.cli.config.ConfigValCommand;
import kuntur.cli.dag.DagCommand;
import kuntur.cli.dag.DagManCommand;
import kuntur.cli.dag.SubmitDagCommand;
import kuntur.cli.files.LogsCommand;
import kuntur.cli.files.TailCommand;
import kuntur.cli.files.TransferDataCommand;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.jobs.EditCommand;
import kuntur.cli.jobs.JobActionCommand;
import kuntur.cli.jobs.PrioCommand;
import kuntur.cli.lint.LintCommand;
import kuntur.cli.match.MatchCommand;
import kuntur.cli.pool.DownCommand;
import kuntur.cli.pool.InitCommand;
import kuntur.cli.pool.JoinCommand;
import kuntur.cli.pool.JoinTokenCommand;
import kuntur.cli.pool.MachineCommand;
import kuntur.cli.pool.MasterCommand;
import kuntur.cli.pool.PilotCommand;
import kuntur.cli.pool.StoreCommand;
import kuntur.cli.pool.UpCommand;
import kuntur.cli.pool.VersionCommand;
import kuntur.cli.pool.WebCommand;
import kuntur.cli.queue.HistoryCommand;
import kuntur.cli.queue.QueueCommand;
import kuntur.cli.queue.ReportCommand;
import kuntur.cli.run.RunCommand;
import kuntur.cli.security.PingCommand;
import kuntur.cli.security.TokenIssueCommand;
import kuntur.cli.security.TokenListCommand;
import kuntur.cli.simulate.SimulateCommand;
import kuntur.cli.status.StatusCommand;
import kuntur.cli.submit.SubmitCommand;
import kuntur.cli.watch.ShellJobCommand;
import kuntur.cli.watch.WaitCommand;
import kuntur.cli.watch.WatchCommand;
import kuntur.pool.JobAction;
import org.jspecify.annotations.Nullable;

/** The table of commands. Each is {@code kuntur NAME}; most also have HTCondor's name. */
enum ToolRegistry {
  RUN(Group.JOBS, null, "run a submit file or a DAG, and wait for its jobs"),
  SUBMIT(Group.JOBS, "condor_submit", "put jobs in the queue"),
  SUBMIT_DAG(Group.JOBS, "condor_submit_dag", "put a workflow in the queue"),
  DAG(Group.JOBS, null, "show, retry, halt or resume a workflow's nodes"),
  DAGMAN(Group.JOBS, "condor_dagman", "run a workflow; submit_dag starts it for you"),
  RM(Group.JOBS, "condor_rm", "remove jobs"),
  HOLD(Group.JOBS, "condor_hold", "put jobs on hold"),
  RELEASE(Group.JOBS, "condor_release", "let held jobs run"),
  SUSPEND(Group.JOBS, "condor_suspend", "pause running jobs"),
  CONTINUE(Group.JOBS, "condor_continue", "resume paused jobs"),
  VACATE_JOB(Group.JOBS, "condor_vacate_job", "send running jobs back to the queue"),
  QEDIT(Group.JOBS, "condor_qedit", "change jobs' attributes"),
  PRIO(Group.JOBS, "condor_prio", "change the order of your jobs"),
  SHELL(Group.JOBS, "condor_run", "run a shell command as a job"),
  TRANSFER_DATA(Group.JOBS, "condor_transfer_data", "fetch spooled jobs' outputs"),
  CHIRP(Group.JOBS, "condor_chirp", "from inside a job, access its ad and its files"),
  Q(Group.MONITORING, "condor_q", "show the queue"),
  WHY(Group.MONITORING, null, "explain why a job is idle or a slot is unused"),
  LOGS(Group.MONITORING, null, "show a job's output, live or afterwards"),
  TAIL(Group.MONITORING, "condor_tail", "show the end of a running job's output"),
  WAIT(Group.MONITORING, "condor_wait", "wait for jobs to end"),
  WATCH_Q(Group.MONITORING, "condor_watch_q", "watch jobs' progress"),
  REPORT(Group.MONITORING, null, "summarize a batch: outcomes, times and memory"),
  HISTORY(Group.MONITORING, "condor_history", "show jobs that have ended"),
  STATUS(Group.MONITORING, "condor_status", "show the pool's slots"),
  WEB(Group.MONITORING, null, "print a link to the pool's web page"),
  UP(Group.POOL, null, "start your pool"),
  DOWN(Group.POOL, null, "stop your pool"),
  MASTER(Group.POOL, "condor_master", "run this machine's roles"),
  INIT(Group.POOL, null, "let other machines join this one's pool"),
  JOIN(Group.POOL, null, "add this machine to a pool"),
  PILOT(Group.POOL, null, "join a pool temporarily, as a Slurm or Kubernetes job"),
  TOKEN(Group.POOL, null, "create, list or revoke tokens for joining"),
  MACHINE(Group.POOL, null, "list or revoke the machines that have joined"),
  STORE(Group.POOL, null, "back up or restore the queue, or move it between SQLite and PostgreSQL"),
  OFF(Group.POOL, "condor_off", "turn a machine's roles off"),
  ON(Group.POOL, "condor_on", "turn a machine's roles on"),
  RESTART(Group.POOL, "condor_restart", "restart a machine's roles"),
  RECONFIG(Group.POOL, "condor_reconfig", "reload the configuration"),
  USERPRIO(Group.POOL, "condor_userprio", "show or change users' priorities"),
  DRAIN(Group.POOL, "condor_drain", "vacate a machine and block new jobs"),
  VACATE(Group.POOL, "condor_vacate", "send a machine's jobs back to the queue"),
  UPDATE_MACHINE_AD(Group.POOL, "condor_update_machine_ad", "set attributes on slots"),
  CRON(Group.POOL, null, "run a cron script now"),
  ADVERTISE(Group.POOL, "condor_advertise", "send ads to the pool, or invalidate them"),
  PING(Group.POOL, "condor_ping", "test your authorization levels"),
  TOKEN_CREATE(Group.POOL, "condor_token_create", "create a token for a user on another machine"),
  TOKEN_FETCH(Group.POOL, "condor_token_fetch", "request a token for yourself"),
  TOKEN_LIST(Group.POOL, "condor_token_list", "show the tokens that you hold"),
  RESCHEDULE(Group.POOL, "condor_reschedule", "for old scripts; never needed"),
  LINT(Group.OFFLINE, null, "find errors in submit, DAG and configuration files"),
  MATCH(Group.OFFLINE, null, "match jobs to slots from files"),
  SIMULATE(Group.OFFLINE, null, "try a policy on a simulated pool"),
  GPU_DISCOVERY(Group.OFFLINE, "condor_gpu_discovery", "show this machine's GPUs"),
  CONFIG_VAL(Group.OFFLINE, "condor_config_val", "show configuration values"),
  EVAL(Group.OFFLINE, "classad_eval", "evaluate ClassAd expressions"),
  COMPLETION(Group.OFFLINE, null, "print a script for bash's or zsh's completion"),
  VERSION(Group.OFFLINE, "condor_version", "show the version");

  /** A heading of {@code kuntur help}. */
  enum Group {
    JOBS("Run and change jobs"),
    MONITORING("Monitor jobs and slots"),
    POOL("Administer the pool"),
    OFFLINE("Offline, without a pool");

    final String heading;

    Group(String heading) {
      this.heading = heading;
    }
  }

  final Group group;
  final @Nullable String programName;
  final String summary;

  ToolRegistry(Group group, @Nullable String programName, String summary) {
    this.group = group;
    this.programName = programName;
    this.summary = summary;
  }

  String getCommandName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Creates the command, loading only its own classes. */
  CliCommand createCommand() {
    return switch (this) {
      case RUN -> new RunCommand();
      case SUBMIT -> new SubmitCommand();
      case SUBMIT_DAG -> new SubmitDagCommand();
      case DAG -> new DagCommand();
      case DAGMAN -> new DagManCommand();
      case RM -> new JobActionCommand(JobAction.REMOVE);
      case HOLD -> new JobActionCommand(JobAction.HOLD);
      case RELEASE -> new JobActionCommand(JobAction.RELEASE);
      case SUSPEND -> new JobActionCommand(JobAction.SUSPEND);
      case CONTINUE -> new JobActionCommand(JobAction.CONTINUE);
      case VACATE_JOB -> new JobActionCommand(JobAction.VACATE);
      case QEDIT -> new EditCommand();
      case PRIO -> new PrioCommand();
      case SHELL -> new ShellJobCommand();
      case TRANSFER_DATA -> new TransferDataCommand();
      case LOGS -> new LogsCommand();
      case TAIL -> new TailCommand();
      case CHIRP -> new ChirpCommand();
      case Q -> new QueueCommand();
      case WHY -> new WhyCommand();
      case WAIT -> new WaitCommand();
      case WATCH_Q -> new WatchCommand();
      case REPORT -> new ReportCommand();
      case HISTORY -> new HistoryCommand();
      case STATUS -> new StatusCommand();
      case WEB -> new WebCommand();
      case UP -> new UpCommand();
      case DOWN -> new DownCommand();
      case MASTER -> new MasterCommand();
      case INIT -> new InitCommand();
      case JOIN -> new JoinCommand();
      case PILOT -> new PilotCommand();
      case TOKEN -> new JoinTokenCommand();
      case MACHINE -> new MachineCommand();
      case STORE -> new StoreCommand();
      case OFF -> new RoleControlCommand(RoleControlRequest.Action.OFF);
      case ON -> new RoleControlCommand(RoleControlRequest.Action.ON);
      case RESTART -> new RoleControlCommand(RoleControlRequest.Action.RESTART);
      case RECONFIG -> new ReconfigCommand();
      case USERPRIO -> new UserPrioCommand();
      case DRAIN -> new DrainCommand();
      case VACATE -> new VacateCommand();
      case UPDATE_MACHINE_AD -> new UpdateMachineAdCommand();
      case CRON -> new CronCommand();
      case ADVERTISE -> new AdvertiseCommand();
      case PING -> new PingCommand();
      case TOKEN_CREATE -> new TokenIssueCommand(true);
      case TOKEN_FETCH -> new TokenIssueCommand(false);
      case TOKEN_LIST -> new TokenListCommand();
      case RESCHEDULE -> new RescheduleCommand();
      case LINT -> new LintCommand();
      case MATCH -> new MatchCommand();
      case SIMULATE -> new SimulateCommand();
      case GPU_DISCOVERY -> new GpuDiscoveryCommand();
      case CONFIG_VAL -> new ConfigValCommand();
      case EVAL -> new ClassAdEvalCommand();
      case COMPLETION -> new CompletionCommand();
      case VERSION -> new VersionCommand();
    };
  }
}
