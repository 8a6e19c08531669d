"""Running the detectors over whole inputs."""
