// In MOA's package, which alone can reach a member's background tree.
package moa.classifiers.meta;

import com.yahoo.labs.samoa.instances.Attribute;
import com.yahoo.labs.samoa.instances.DenseInstance;
import com.yahoo.labs.samoa.instances.Instance;
import com.yahoo.labs.samoa.instances.Instances;
import com.yahoo.labs.samoa.instances.InstancesHeader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import moa.classifiers.trees.ARFHoeffdingTree;
import moa.core.SizeOf;
import moa.core.Utils;

/** Tests and trains MOA's forest a chunk at a time, so that no instance crosses from Python. */
public final class ChunkLoop implements Serializable {
    private static final long serialVersionUID = 1;
    private static final long WARNING = 0, REPLACEMENT = 1;
    private static final int SUBSPACE_AS_COUNT = 0;

    // MOA looks once for its measuring agent, and prints what reads like a failure without it.
    static {
        PrintStream out = System.out, err = System.err;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        SizeOf.sizeOf("");
        System.setOut(out);
        System.setErr(err);
    }

    private final AdaptiveRandomForest forest = new AdaptiveRandomForest();
    private final InstancesHeader header;
    private final Random treeSeeds;
    private final List<long[]> events = new ArrayList<>();
    private long loopNanoseconds;

    /** `levels` has a count for each feature, or -1 for a numeric one, and last the classes. */
    public ChunkLoop(String options, int[] levels, int seed, boolean ownTreeSeeds) {
        List<Attribute> attributes = new ArrayList<>();
        for (int count : levels) {
            List<String> values = new ArrayList<>();
            while (values.size() < count) {
                values.add("v" + values.size());
            }
            String name = "a" + attributes.size();
            attributes.add(count < 0 ? new Attribute(name) : new Attribute(name, values));
        }
        Instances empty = new Instances("stream", attributes, 0);
        empty.setClassIndex(levels.length - 1);
        header = new InstancesHeader(empty);
        treeSeeds = ownTreeSeeds ? new Random(~seed) : null;

        forest.getOptions().setViaCLIString(options);
        forest.mFeaturesModeOption.setChosenIndex(SUBSPACE_AS_COUNT);
        forest.setRandomSeed(seed);
        forest.prepareForUse();
        forest.setModelContext(header);
        forest.resetLearning();
        forest.initEnsemble(instances(new double[][] {new double[levels.length]})[0]);
        for (AdaptiveRandomForest.ARFBaseLearner member : forest.ensemble) {
            reseed(member.classifier);
        }
    }

    /** Each row ends with its class. */
    public Instance[] instances(double[][] rows) {
        Instance[] instances = new Instance[rows.length];
        for (int row = 0; row < rows.length; row++) {
            instances[row] = new DenseInstance(1, rows[row]);
            instances[row].setDataset(header);
        }
        return instances;
    }

    public int[] testThenTrain(Instance[] instances) {
        long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        int[] predictions = new int[instances.length];
        for (int row = 0; row < instances.length; row++) {
            predictions[row] = Utils.maxIndex(forest.getVotesForInstance(instances[row]));
            forest.trainOnInstance(instances[row]);
            noteNewTrees();
        }
        loopNanoseconds += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before;
        return predictions;
    }

    private void noteNewTrees() {
        long seen = forest.instancesSeen;
        for (AdaptiveRandomForest.ARFBaseLearner member : forest.ensemble) {
            if (member.lastWarningOn == seen) {
                events.add(new long[] {seen - 1, WARNING, member.indexOriginal});
                if (member.bkgLearner != null) {
                    reseed(member.bkgLearner.classifier);
                }
            }
            if (member.lastDriftOn == seen) {
                events.add(new long[] {seen - 1, REPLACEMENT, member.indexOriginal});
                reseed(member.classifier);
            }
        }
    }

    private void reseed(ARFHoeffdingTree tree) {
        if (treeSeeds != null) {
            tree.classifierRandom = new Random(treeSeeds.nextLong());
        }
    }

    /** Index, kind and member of each event. */
    public long[][] events() {
        return events.toArray(new long[0][]);
    }

    public long loopNanoseconds() {
        return loopNanoseconds;
    }

    public long nodes() {
        long nodes = 0;
        for (AdaptiveRandomForest.ARFBaseLearner member : forest.ensemble) {
            nodes += member.classifier.getNodeCount();
        }
        return nodes;
    }

    /** Bytes of all objects in this JVM that are still reachable. */
    public static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getCollectionUsage() != null)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    public byte[] saved() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream output = new ObjectOutputStream(bytes)) {
            output.writeObject(this);
        }
        return bytes.toByteArray();
    }

    public static ChunkLoop loaded(byte[] saved) throws IOException, ClassNotFoundException {
        return (ChunkLoop) new ObjectInputStream(new ByteArrayInputStream(saved)).readObject();
    }
}
