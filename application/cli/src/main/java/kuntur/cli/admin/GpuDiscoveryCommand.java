package kuntur.cli.admin;

import java.io.IOException;
import java.util.List;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.execute.resources.GpuDiscovery;
import kuntur.execute.resources.InventoryProgramRunner;

/** {@code condor_gpu_discovery}. */
public final class GpuDiscoveryCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    new OptionParser(
            "condor_gpu_discovery " + GpuDiscovery.USAGE,
            "Prints the GPUs that nvidia-smi reports and CUDA_VISIBLE_DEVICES allows.")
        .parseWithoutOperands(
            arguments.stream().filter(argument -> argument.matches("--?h(e|el|elp)?")).toList());
    new GpuDiscovery(arguments)
        .createReport(
            new InventoryProgramRunner("discovery" + ProcessHandle.current().pid(), context.env()))
        .forEach((name, value) -> context.println(name + "=" + value));
    return 0;
  }
}
