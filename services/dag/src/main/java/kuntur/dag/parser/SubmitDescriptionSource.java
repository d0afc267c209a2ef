package kuntur.dag.parser;

import org.jspecify.annotations.Nullable;

/**
 * The location of a node's submit description.
 *
 * @param file a submit file, the DAG file of a SUBDAG, or the DAG file that contains {@code text}
 * @param line the line of that DAG file after which {@code text} starts
 * @param text an inline description, or null
 */
public record SubmitDescriptionSource(String file, int line, @Nullable String text) {}
