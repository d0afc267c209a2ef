package kuntur.dag.parser;

import java.util.List;

/**
 * One PARENT line: every child depends on every parent. It is not expanded into edges, so its
 * memory is proportional to the sum of the two list sizes, not their product.
 *
 * @param index the position of this dependency in {@link Dag#getDependencies}
 */
public record DagDependency(
    int index, List<DagNodeDefinition> parents, List<DagNodeDefinition> children) {}
