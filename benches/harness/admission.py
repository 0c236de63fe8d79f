"""Times `indenture admit` and the peers, and checks that their outputs are equal."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from harness import comparison, contract, equivalence, indenture
from harness.peers import Plan
from harness.settings import Settings
from harness.sources import Source


def time_and_verify(
    settings: Settings,
    contract_file: Path,
    source: Source,
    peers: Mapping[str, dict[str, Plan]],
    temp_directory: Path,
) -> comparison.Results:
    admit = partial(indenture.run_admit, settings.binary, contract_file, source.path)
    results = comparison.time_tools(admit, peers, source.path, settings.repeat, temp_directory)
    indenture_output = comparison.get_indenture_result(results).output_directory
    indenture.check_all_verdicts("accepted", source, indenture_output)
    for peer, result in comparison.get_peer_results(results).items():
        equivalence.check_tables_equal(
            contract.load_contract(contract_file), indenture_output, result.output_directory, peer
        )
    return results
